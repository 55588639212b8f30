#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/parse/read_options.h"

// A file as rows of text cells: its syntax is resolved, but its columns have no meaning yet.
namespace forewarn::files {

// A few bytes of gzip or of sparse rows can stand for more cells than fit in memory.
inline constexpr size_t kMaxCells = 250'000'000;

// Where one row's cells are in a Cells, and the line that it starts on.
struct RawRow {
  int line = 0;
  uint32_t first_cell = 0;
  uint32_t size = 0;
};

// Every cell of a file in one buffer.
class Cells {
 public:
  void Reserve(size_t bytes) { bytes_.reserve(bytes); }

  void Add(std::string_view cell) {
    bytes_.append(cell);
    offsets_.push_back(bytes_.size());
  }

  uint32_t size() const { return offsets_.size() - 1; }
  size_t byte_count() const { return bytes_.size(); }

  // Empty past the row's end.
  std::string_view at(const RawRow& row, size_t column) const {
    if (column >= row.size) return {};
    const uint32_t* offset = &offsets_[row.first_cell + column];
    return {bytes_.data() + offset[0], offset[1] - offset[0]};
  }

  // The row's first column that is not empty. It must have one.
  size_t FirstFilled(const RawRow& row) const {
    size_t column = 0;
    while (at(row, column).empty()) ++column;
    return column;
  }

  // The row's size without its empty last cells.
  size_t FilledWidth(const RawRow& row) const {
    size_t width = row.size;
    while (width > 0 && at(row, width - 1).empty()) --width;
    return width;
  }

  bool Equal(const RawRow& first, const RawRow& second) const {
    if (first.size != second.size) return false;
    for (size_t column = 0; column < first.size; ++column) {
      if (at(first, column) != at(second, column)) return false;
    }
    return true;
  }

 private:
  std::string bytes_;
  std::vector<uint32_t> offsets_ = {0};
};

enum class DeclaredType { kNone, kNumeric, kNominal, kTime };

enum class DeclaredRole { kNone, kLabel, kIgnored };

// A column's name, and what the file declares about it.
struct Heading {
  std::string name;
  DeclaredType type = DeclaredType::kNone;
  DeclaredRole role = DeclaredRole::kNone;
  // A nominal column's values.
  std::vector<std::string> values = {};
  // How a time is written, for absl::ParseTime.
  std::string time_format = {};
  // The file gives no name, so NameColumns made one up.
  bool unnamed = false;
};

struct RawTable {
  std::string_view at(size_t row, size_t column) const { return cells.at(rows[row], column); }

  Cells cells;
  std::vector<Heading> headings;
  std::vector<RawRow> rows;
  bool has_header = true;
  // The format marks missing values itself and has no units, so every cell that is not empty means
  // just what it says.
  bool verbatim = false;
  // Written by AppendExportRow, so there is nothing to guess. Only NameColumns sets it.
  bool exported = false;
  // A workbook has none.
  char delimiter = ',';
  std::string format;
  std::vector<std::string> notes;
  std::vector<RejectedRow> rejected;
};

// The table in a file of any format, with its headings. The path "-" is standard input.
absl::StatusOr<RawTable> ReadRawTable(const std::string& path, const ReadOptions& options);

// Cuts delimited text into rows, leaving out empty ones. It finds no headings.
absl::StatusOr<RawTable> SplitCsv(std::string_view text, const ReadOptions& options);

// The same for one sheet of an .xlsx workbook. A row's line is its number in the sheet.
bool IsZip(std::string_view bytes);
absl::StatusOr<RawTable> SplitWorkbook(std::string_view bytes, const ReadOptions& options);

// Finds the headings, and drops the rows above and below the table.
absl::Status FindTable(RawTable& raw, const ReadOptions& options);

// Reads the types and roles that Orange's files declare in two rows under the names, if the rows
// from `first` on are such. Gives how many are.
size_t ReadDeclarations(RawTable& raw, size_t first);

// Whether a row at the table's edge holds limits or statistics. Those are numbers, so only the word
// that it starts with tells it from a sample, such as the row `sample`.
bool HasCaption(const RawTable& raw, size_t row, size_t sample);

// FindTable's last step. Keeps only the data rows, which start at the row `first`. Every other row
// but the header is reported, in a note, a rejection or the status.
absl::Status KeepDataRows(RawTable& raw, size_t first, const std::optional<RawRow>& header,
                          const ReadOptions& options);

bool IsArff(std::string_view text);
absl::StatusOr<RawTable> SplitArff(std::string_view text, const ReadOptions& options);

// Recognises an export and reads the types that it declares. In any other file, it makes the
// headings' names unique.
void NameColumns(RawTable& raw);

// Fails on a table past kMaxCells, or well past the options' max_rows.
absl::Status CheckSize(size_t rows, size_t cells, const ReadOptions& options);

// For formats in which one text can fill many cells. Fails on more than 1 GiB of them.
absl::Status CheckBytes(const Cells& cells);

// The number of cells that most of the rows have.
uint32_t CommonestWidth(const std::vector<RawRow>& rows);

}  // namespace forewarn::files
