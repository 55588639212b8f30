#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/fold.h"
#include "server/learners/node_rows.h"
#include "server/learners/weight.h"
#include "server/table/column.h"

namespace forewarn {

// Sorts one set of rows by one numeric column after another. The table knows each row's position in
// each column's sorted order, so a row's place among these rows is the number of them with a
// smaller position. That can be counted without an unpredictable branch.
class RowSorter {
 public:
  // Entries without a value come last.
  struct Sorted {
    std::span<const Entry> known;
    std::span<const Entry> missing;
  };

  // Takes the node's rows for which keep(row) holds, labelled by node class.
  template <typename Keep>
  void SetRows(const NodeRows& node, Keep keep) {
    if (rows_.size() < node.rows().size()) Reserve(node.rows().size());
    WeightedRow* rows = rows_.data();
    size_t count = 0;
    for (uint32_t node_class = 0; node_class < node.class_count(); ++node_class) {
      const size_t first = count;
      for (const WeightedRow row : node.rows(node_class)) {
        rows[count] = row;
        count += keep(row.row);
      }
      std::fill(classes_.data() + first, classes_.data() + count, node_class);
    }
    count_ = count;
  }

  // Takes the node's rows in some of a feature's bins, given as a mask of their ordinals.
  void SetRowsInBins(const NodeRows& node, const BinEdges::Feature& feature, uint64_t chosen) {
    SetRows(node, [ordinals = feature.ordinals.data(), chosen](Row row) {
      return chosen >> ordinals[row] & 1;
    });
  }

  // The result lasts until the next call.
  Sorted Sort(const Fold& fold, uint32_t feature);

 private:
  void Reserve(size_t count);

  size_t count_ = 0;
  std::vector<WeightedRow> rows_;
  std::vector<uint32_t> classes_;
  std::vector<Entry> sorted_;
  std::vector<uint32_t> codes_;
  std::vector<int32_t> positions_;
  std::vector<int32_t> places_;
  std::vector<uint64_t> bitmap_;
  std::vector<uint32_t> rows_before_word_;
};

}  // namespace forewarn
