#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "server/learners/weight.h"
#include "server/table/table.h"

namespace forewarn {

// The training rows at one tree node, class by class.
//
// A "node class" is a class's index among those present at the node. Leaving out the absent classes
// keeps deep nodes cheap. label() gives the class that a node class stands for.
class NodeRows {
 public:
  // The rows must be ordered by `label_of`, and stay in place while the node is used.
  template <typename LabelOf>
  void Set(std::span<const WeightedRow> rows, LabelOf label_of) {
    rows_ = rows;
    size_t count = 0;
    int previous = -1;
    Weight total = 0;
    uint32_t weight_bits = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const int label = label_of(rows[i].row);
      count += label != previous;
      total += rows[i].weight;
      weight_bits |= rows[i].weight;
      ends_[count] = {static_cast<uint32_t>(i + 1), static_cast<uint32_t>(label), total};
      previous = label;
    }
    class_count_ = count;
    whole_ = IsWhole(weight_bits);
  }

  std::span<const WeightedRow> rows() const { return rows_; }
  Weight weight() const { return ends_[class_count_].weight; }
  // Whether every row weighs a whole number of rows.
  bool whole() const { return whole_; }

  size_t class_count() const { return class_count_; }
  uint8_t label(size_t node_class) const { return ends_[node_class + 1].label; }
  Weight weight(size_t node_class) const {
    return ends_[node_class + 1].weight - ends_[node_class].weight;
  }
  std::span<const WeightedRow> rows(size_t node_class) const {
    return {rows_.data() + ends_[node_class].row_count,
            rows_.data() + ends_[node_class + 1].row_count};
  }

  bool IsPure() const {
    for (size_t i = 0; !whole_ && i < class_count_; ++i) {
      if (WeighsAtLeast(weight(i), weight())) return true;
    }
    return class_count_ <= 1;
  }

 private:
  // Running totals up to the end of a class.
  struct ClassEnd {
    uint32_t row_count;
    uint32_t label;
    Weight weight;
  };

  std::span<const WeightedRow> rows_;
  size_t class_count_ = 0;
  bool whole_ = true;
  // Node class i lies between elements i and i + 1, so the first element stays zero.
  std::array<ClassEnd, kMaxClasses + 1> ends_ = {};
};

}  // namespace forewarn
