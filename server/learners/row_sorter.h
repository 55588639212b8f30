#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/weight.h"
#include "server/table/column.h"

namespace forewarn {

// Orders one set of rows by one numeric column after another. The table already knows each row's
// position in each column, so a row's place among these rows is the number of smaller positions,
// which can be counted without a single unpredictable branch.
class RowSorter {
 public:
  // Entries without a value come last.
  struct Sorted {
    std::span<const Entry> known;
    std::span<const Entry> missing;
  };

  // `label_of` gives the class to put in each row's entry.
  template <typename LabelOf>
  void SetRows(std::span<const WeightedRow> rows, LabelOf label_of) {
    count_ = rows.size();
    if (rows_.size() < count_) Reserve();
    for (size_t i = 0; i < count_; ++i) {
      rows_[i] = rows[i].row;
      unsorted_[i] = {rows[i].weight, label_of(rows[i].row)};
    }
  }

  std::span<const Row> rows() const { return {rows_.data(), count_}; }

  // The rows' weights and classes, with no code yet.
  std::span<const Entry> unsorted() const { return {unsorted_.data(), count_}; }

  // The result lasts until the next call.
  Sorted Sort(const Column& column);

 private:
  void Reserve();

  size_t count_ = 0;
  std::vector<Row> rows_;
  std::vector<Entry> unsorted_;
  std::vector<Entry> sorted_;
  std::vector<int32_t> positions_;
  std::vector<int32_t> places_;
  std::vector<uint64_t> bitmap_;
  std::vector<uint32_t> rows_before_word_;
};

}  // namespace forewarn
