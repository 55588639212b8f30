#include <csv.h>

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "client/files/parse/export_format.h"
#include "client/files/parse/raw_table.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/status_macros.h"

namespace forewarn::files {
namespace {

// How much is read to find the delimiter: enough to get past a title, and little enough to try
// every delimiter on.
constexpr size_t kRowsToSniff = 100;
constexpr size_t kBytesToSniff = 1 << 20;

// Receives libcsv's callbacks.
struct Collector {
  static void OnCell(void* data, size_t size, void* self) {
    Collector& collector = *static_cast<Collector*>(self);
    if (collector.raw.cells.size() > kMaxCells) return;
    const std::string_view cell = Trim({static_cast<const char*>(data), size});
    // NumPy writes "# " before the header.
    if (collector.aligned && (cell.empty() || (cell == "#" && collector.row.size == 0))) return;
    collector.raw.cells.Add(cell);
    collector.filled |= !cell.empty();
    ++collector.row.size;
  }

  static void OnRowEnd(int /*terminator*/, void* self) {
    Collector& collector = *static_cast<Collector*>(self);
    if (collector.filled) collector.raw.rows.push_back(collector.row);
    collector.row = {.first_cell = collector.raw.cells.size()};
    collector.filled = false;
  }

  RawTable raw;
  RawRow row;
  bool filled = false;
  // Whether a run of delimiters counts as one.
  bool aligned = false;
};

enum class Extent { kStart, kAll };

// Counting is far quicker than splitting, so a file that is too large fails early.
size_t CountCells(std::string_view text, char delimiter) {
  size_t count = 0;
  bool quoted = false;
  for (const char c : text) {
    quoted ^= c == '"';
    count += (c == delimiter || c == '\n') && !quoted;
  }
  return count;
}

absl::StatusOr<RawTable> SplitAt(std::string_view text, char delimiter, bool aligned, Extent extent,
                                 const ReadOptions& options) {
  if (extent == Extent::kStart) text = text.substr(0, kBytesToSniff);
  if (text.size() > kMaxCells) {
    FOREWARN_RETURN_IF_ERROR(CheckSize(0, CountCells(text, delimiter), options));
  }
  csv_parser parser;
  // Lenient about a quote within a cell, which is how people write inches.
  csv_init(&parser, CSV_REPALL_NL);
  const absl::Cleanup free = [&parser] { csv_free(&parser); };
  csv_set_delim(&parser, delimiter);
  csv_set_blk_size(&parser, 1 << 20);

  Collector collector;
  collector.aligned = aligned;
  collector.raw.delimiter = delimiter;
  collector.raw.cells.Reserve(text.size());
  // libcsv does not count lines, so it is fed one at a time.
  for (LineReader lines(text); !lines.done();) {
    const std::string_view line = lines.Next();
    if (collector.row.line == 0) collector.row.line = lines.number();
    if (csv_parse(&parser, line.data(), line.size(), Collector::OnCell, Collector::OnRowEnd,
                  &collector) != line.size()) {
      return Invalid("line {}: {}", lines.number(), csv_strerror(csv_error(&parser)));
    }
    const size_t rows = collector.raw.rows.size();
    if (extent == Extent::kStart && rows >= kRowsToSniff) break;
    FOREWARN_RETURN_IF_ERROR(CheckSize(rows, collector.raw.cells.size(), options));
  }
  if (extent == Extent::kAll) csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  if (csv_fini(&parser, Collector::OnCell, Collector::OnRowEnd, &collector) != 0) {
    return Invalid("line {}, column {}: a quotation mark is never closed", collector.row.line,
                   collector.row.size + 1);
  }
  return std::move(collector.raw);
}

size_t CountUsualRows(const RawTable& raw) {
  return std::ranges::count(raw.rows, CommonestWidth(raw.rows), &RawRow::size);
}

// Several spaces in a row may align the columns, or enclose an empty cell. The reading that gives
// more rows one width is right.
absl::StatusOr<RawTable> Split(std::string_view text, char delimiter, Extent extent,
                               const ReadOptions& options = {}) {
  absl::StatusOr<RawTable> raw = SplitAt(text, delimiter, delimiter == ' ', extent, options);
  if (delimiter != ' ' || !raw.ok() || CountUsualRows(*raw) == raw->rows.size()) return raw;
  absl::StatusOr<RawTable> with_gaps = SplitAt(text, delimiter, /*aligned=*/false, extent, options);
  return with_gaps.ok() && CountUsualRows(*with_gaps) > CountUsualRows(*raw) ? std::move(with_gaps)
                                                                             : std::move(raw);
}

// A wrong delimiter cuts through quoted cells and leaves their quotes behind.
bool HasQuotes(const Cells& cells, const RawRow& row) {
  for (size_t column = 0; column < row.size; ++column) {
    if (cells.at(row, column).find('"') != std::string_view::npos) return true;
  }
  return false;
}

// The delimiter that gives the most rows one width. The comma loses ties, because it is also a
// decimal mark. Spaces occur in many cells, so they must do twice as well as the others.
std::optional<char> FindDelimiter(std::string_view text, const ReadOptions& options) {
  if (options.delimiter) return options.delimiter;
  if (IsExport(text)) return ',';
  std::optional<char> best;
  int best_score = 0;
  for (const char delimiter : options.station_mapping.delimiter().substr(0, 1) + "\t;|, ") {
    absl::StatusOr<RawTable> start = Split(text, delimiter, Extent::kStart);
    if (!start.ok()) continue;
    std::erase_if(start->rows, [](const RawRow& row) { return row.size < 2; });
    const uint32_t width = CommonestWidth(start->rows);
    int score = 0;
    for (const RawRow& row : start->rows) {
      if (row.size == width) score += HasQuotes(start->cells, row) ? 1 : 2;
    }
    if (delimiter == ' ') score /= 2;
    if (score > best_score) {
      best = delimiter;
      best_score = score;
    }
  }
  return best;
}

// A spreadsheet that took each line for one cell saves each line in quotes. This gives the text
// inside them, with every line at its old number.
std::string Unwrap(const RawTable& raw) {
  std::string text;
  int line = 1;
  for (const RawRow& row : raw.rows) {
    text.append(row.line - line, '\n').append(raw.cells.at(row, 0));
    line = row.line;
  }
  return text;
}

std::string DescribeFormat(char delimiter) {
  if (delimiter == ',') return "CSV";
  if (delimiter == '\t') return "TSV";
  if (delimiter == ' ') return "separated by spaces";
  if (delimiter == ';') return "CSV with semicolons";
  return fmt::format("CSV with \"{}\"", delimiter);
}

}  // namespace

absl::StatusOr<RawTable> SplitCsv(std::string_view text, const ReadOptions& options) {
  std::optional<char> delimiter = FindDelimiter(text, options);
  absl::StatusOr<RawTable> raw = Split(text, delimiter.value_or(','), Extent::kAll, options);
  if (!raw.ok()) return raw;
  if (raw->rows.empty()) return Invalid("the file is empty");
  if (std::ranges::all_of(raw->rows, [](const RawRow& row) { return row.size == 1; })) {
    const std::string inner = Unwrap(*raw);
    delimiter = FindDelimiter(inner, options);
    if (delimiter) raw = Split(inner, *delimiter, Extent::kAll, options);
    if (!raw.ok()) return raw;
  }
  if (CommonestWidth(raw->rows) < 2) {
    return Invalid(
        "most lines have a single column, but a sample needs a feature and a label. If the "
        "columns are not separated by commas, semicolons, tabs or spaces, pass --delimiter");
  }
  raw->format = DescribeFormat(raw->delimiter);
  return raw;
}

}  // namespace forewarn::files
