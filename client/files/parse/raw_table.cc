#include "client/files/parse/raw_table.h"

#include <algorithm>
#include <map>

#include "common/invalid.h"

namespace forewarn::files {

absl::Status CheckSize(size_t rows, size_t cells, const ReadOptions& options) {
  if (rows > options.max_rows) {
    return Invalid("the file has more than {} rows, the most that a station holds; split it",
                   fmt::group_digits(options.max_rows));
  }
  if (cells <= kMaxCells) return absl::OkStatus();
  return Invalid("the table has more than {} million cells; split it", kMaxCells / 1'000'000);
}

uint32_t CommonestWidth(const std::vector<RawRow>& rows) {
  std::map<uint32_t, int, std::greater<>> counts;
  for (const RawRow& row : rows) ++counts[row.size];
  if (counts.empty()) return 0;
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

}  // namespace forewarn::files
