#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace forewarn {

// Leave-one-out scoring for the decision table, of every way to subdivide its cells at once. A slot
// is one bin of one feature, and each training row has one slot per feature.
class CellTallies {
 public:
  void Reset(size_t slot_count);

  // Adds a row of the current class to the current cell.
  void AddRow(std::span<const uint32_t> slots) {
    int32_t* counts = counts_.data();
    for (const uint32_t slot : slots) ++counts[slot];
  }

  // `right_when_alone` says whether the majority of all other rows is this class too.
  void EndClass(uint8_t label, bool right_when_alone);

  void EndCell();

  // By slot, the rows that are predicted rightly by the others in their cell with that slot.
  std::span<const int32_t> right() const { return right_; }

 private:
  std::vector<int32_t> counts_;
  // The two largest class counts. Each is count << 8 | ~class << 1 | right_when_alone, so that the
  // larger number wins and ties go to the earlier class.
  std::vector<int32_t> first_;
  std::vector<int32_t> second_;
  std::vector<int32_t> right_;
};

}  // namespace forewarn
