#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/data_file.h"

// A file as rows of text cells, between its syntax and the meaning of its columns.
namespace forewarn::files {

// A few bytes of gzip or of sparse rows can stand for more cells than fit in memory.
inline constexpr size_t kMaxCells = 250'000'000;

// One row's place in a Cells.
struct Record {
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

  // Empty past the record's end.
  std::string_view at(const Record& record, size_t column) const {
    if (column >= record.size) return {};
    const uint32_t* offset = &offsets_[record.first_cell + column];
    return {bytes_.data() + offset[0], offset[1] - offset[0]};
  }

  // The record's size without its empty last cells.
  size_t FilledWidth(const Record& record) const {
    size_t width = record.size;
    while (width > 0 && at(record, width - 1).empty()) --width;
    return width;
  }

  bool Equal(const Record& first, const Record& second) const {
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

struct Heading {
  std::string name;
  DeclaredType type = DeclaredType::kNone;
  // The file gives no name, so NameColumns made one up.
  bool unnamed = false;
};

struct Sheet {
  std::string_view at(size_t row, size_t column) const { return cells.at(rows[row], column); }

  Cells cells;
  std::vector<Heading> headings;
  std::vector<Record> rows;
  bool has_header = true;
  // The format marks missing values itself, so every cell that is not empty is a value.
  bool exact = false;
  // Written by AppendExportRow, so there is nothing to guess.
  bool exported = false;
  char delimiter = ',';
  std::string format;
  std::vector<std::string> notes;
  std::vector<RejectedRow> rejected;
};

// Cuts delimited text into rows, leaving out empty ones. It finds no headings.
absl::StatusOr<Sheet> SplitCsv(std::string_view text, const ReadOptions& options);

// Finds the headings, and drops the rows above and below the table.
absl::Status FindTable(Sheet& sheet, const ReadOptions& options);

// FindTable's last step. Leaves the samples, which start at the row `first`, and tells of every
// other row but the header in a note, a rejection or the status.
absl::Status KeepBody(Sheet& sheet, size_t first, const std::optional<Record>& header,
                      const ReadOptions& options);

bool IsArff(std::string_view text);
absl::StatusOr<Sheet> SplitArff(std::string_view text, const ReadOptions& options);

// Gives every heading a name of its own, and reads the types that an export declares.
void NameColumns(Sheet& sheet);

// Fails on a table past kMaxCells or the options' max_rows.
absl::Status CheckSize(size_t rows, size_t cells, const ReadOptions& options);

// The number of cells that most of the rows have.
uint32_t CommonestWidth(const std::vector<Record>& rows);

}  // namespace forewarn::files
