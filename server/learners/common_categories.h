#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/table/column.h"

namespace forewarn {

// The values of a nominal feature that are frequent enough to learn from. They are numbered from 1,
// the most frequent first, and all other values share the number 0. Missing is a value like any.
class CommonCategories {
 public:
  CommonCategories() = default;
  // Keeps up to `most` values, each found in at least `least_rows` of the rows.
  CommonCategories(const Column& column, std::span<const Row> rows, uint32_t least_rows,
                   uint8_t most);

  uint8_t NumberOf(uint32_t code) const {
    const uint32_t slot = Slot(code);
    return slot < numbers_.size() ? numbers_[slot] : 0;
  }

  uint32_t size() const { return size_; }

 private:
  static uint32_t Slot(uint32_t code) { return code == kMissing ? 0 : code + 1; }

  std::vector<uint8_t> numbers_;
  uint32_t size_ = 0;
};

}  // namespace forewarn
