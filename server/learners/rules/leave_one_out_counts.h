#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace forewarn {

// Counts the decision table's correct leave-one-out predictions, for every feature that could be
// added to its subset, in one pass over the rows.
//
// Glossary:
//   cell  The training rows that agree on every feature of the subset.
//   slot  One bin of one feature. Each training row is in one slot of each feature.
class LeaveOneOutCounts {
 public:
  void Reset(size_t slot_count);

  // Adds a row of the current class to the current cell.
  void AddRow(std::span<const uint32_t> slots) {
    int32_t* counts = counts_.data();
    for (const uint32_t slot : slots) ++counts[slot];
  }

  // Follows the cell's last row of a class. `correct_when_alone` says whether that class is the
  // majority of the training rows when one of its rows is left out.
  void EndClass(uint8_t label, bool correct_when_alone);

  void EndCell();

  // By slot, how many rows are predicted correctly by the other rows in their cell and slot.
  std::span<const int32_t> correct() const { return correct_; }

 private:
  std::vector<int32_t> counts_;
  // By slot, the two largest class counts. Each is count << 8 | ~class << 1 | correct_when_alone,
  // so that the larger number wins and ties go to the earlier class.
  std::vector<int32_t> largest_;
  std::vector<int32_t> runner_up_;
  std::vector<int32_t> correct_;
};

}  // namespace forewarn
