#include "client/files/parse/raw_table.h"

#include <algorithm>
#include <map>
#include <utility>

#include "client/files/parse/source.h"
#include "common/invalid.h"
#include "common/status_macros.h"

namespace forewarn::files {

absl::StatusOr<RawTable> ReadRawTable(const std::string& path, const ReadOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(std::string bytes, ReadBytes(path));
  FOREWARN_RETURN_IF_ERROR(CheckFormat(bytes));
  RawTable raw;
  if (IsZip(bytes)) {
    FOREWARN_ASSIGN_OR_RETURN(raw, SplitWorkbook(bytes, options));
  } else {
    if (!options.sheet.empty()) return Invalid("--sheet is for workbooks, and this is none");
    FOREWARN_ASSIGN_OR_RETURN(const std::string text, ToText(std::move(bytes), options));
    FOREWARN_ASSIGN_OR_RETURN(raw, (IsArff(text) ? SplitArff : SplitCsv)(text, options));
  }
  if (!raw.verbatim) FOREWARN_RETURN_IF_ERROR(FindTable(raw, options));
  if (raw.rows.empty()) return Invalid("the file has column names but no samples");
  return raw;
}

absl::Status CheckSize(size_t rows, size_t cells, const ReadOptions& options) {
  // Headers, titles and totals do not count.
  constexpr size_t kMostRowsAroundTable = 1000;
  if (rows - std::min(rows, kMostRowsAroundTable) > options.max_rows) {
    return Invalid("the file has more than {} rows, the most that a station holds; split it",
                   fmt::group_digits(options.max_rows));
  }
  if (cells <= kMaxCells) return absl::OkStatus();
  return Invalid("the table has more than {} million cells; split it", kMaxCells / 1'000'000);
}

absl::Status CheckBytes(const Cells& cells) {
  if (cells.byte_count() <= kMaxFileBytes / 2) return absl::OkStatus();
  return Invalid("the table has more than 1 GiB of values; split it");
}

uint32_t CommonestWidth(const std::vector<RawRow>& rows) {
  std::map<uint32_t, int, std::greater<>> counts;
  for (const RawRow& row : rows) ++counts[row.size];
  if (counts.empty()) return 0;
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

}  // namespace forewarn::files
