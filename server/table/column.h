#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "server/table/dictionary.h"

namespace forewarn {

// A sample's position in its table.
using Row = uint32_t;

// One value per row, held as a small integer.
//
// Glossary:
//   code         A numeric value's rank among the column's distinct values, or a nominal value's
//                order of first appearance. A missing value's code is kMissing.
//   cardinality  The number of distinct values.
//   position     A row's index when a numeric column's rows are sorted by value.
class Column {
 public:
  Column(std::string name, bool numeric) : name_(std::move(name)), numeric_(numeric) {}

  // Adds rows to a numeric column by merging them into the sorted order, which renumbers the codes
  // of earlier rows. NaN is missing.
  void AppendNumbers(std::span<const double> numbers);

  // Adds a row to a nominal column. The empty text is missing.
  void AppendCategory(const std::string& category);

  // A column of only these rows. Codes are numbered afresh, unless a nominal column keeps them.
  Column Select(std::span<const Row> rows, bool keep_codes = false) const;

  // Adds a row to a nominal column whose values another column's dictionary has coded.
  void AppendCode(uint32_t code) {
    codes_.push_back(code);
    has_missing_ |= code == kMissing;
  }

  const std::string& name() const { return name_; }
  bool numeric() const { return numeric_; }
  bool has_missing() const { return has_missing_; }

  // How many distinct values there are, kMissing aside.
  uint32_t cardinality() const { return numeric_ ? numbers_.size() : categories_.size(); }

  // Each row's code, or kMissing.
  std::span<const uint32_t> codes() const { return codes_; }

  // A numeric column's distinct values, indexed by code and hence ascending.
  std::span<const double> numbers() const { return numbers_; }

  // A row's value in a numeric column, or NaN.
  double number(Row row) const {
    return codes_[row] == kMissing ? std::numeric_limits<double>::quiet_NaN()
                                   : numbers_[codes_[row]];
  }

  // A numeric column's rows that have a value, by ascending value and then by row.
  std::span<const Row> sorted_rows() const { return sorted_rows_; }

  // Each row's place in sorted_rows(). Rows without a value follow the others.
  std::span<const uint32_t> positions() const { return positions_; }

  // A nominal column's texts.
  const Dictionary& categories() const { return categories_; }

  size_t MemoryBytes() const;

 private:
  std::string name_;
  bool numeric_;
  bool has_missing_ = false;
  std::vector<uint32_t> codes_;
  std::vector<double> numbers_;
  std::vector<Row> sorted_rows_;
  std::vector<uint32_t> positions_;
  Dictionary categories_;
};

}  // namespace forewarn
