#include "server/learners/common_categories.h"

#include <algorithm>
#include <functional>

namespace forewarn {

CommonCategories::CommonCategories(const Column& column, std::span<const Row> rows,
                                   uint32_t least_rows, uint8_t most)
    : numbers_(column.cardinality() + 1) {
  std::vector<uint32_t> counts(numbers_.size());
  std::vector<uint32_t> slots;
  for (const Row row : rows) {
    const uint32_t slot = Slot(column.codes()[row]);
    if (++counts[slot] == least_rows) slots.push_back(slot);
  }
  std::ranges::stable_sort(slots, std::greater(), [&](uint32_t slot) { return counts[slot]; });
  size_ = std::min<size_t>(slots.size(), most);
  for (uint32_t i = 0; i < size_; ++i) numbers_[slots[i]] = i + 1;
}

}  // namespace forewarn
