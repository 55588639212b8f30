#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/table/column.h"

namespace forewarn {

// One feature's codes by row, wherever they are stored.
struct Codes {
  uint32_t operator[](Row row) const { return first[row * stride]; }

  const uint32_t* first = nullptr;
  size_t stride = 1;
};

// Where the trees and rules read a table's codes. The rows of a deep node lie far apart in a
// column, so each of their codes costs a cache line. A wide table that is too large for the cache
// is therefore copied into tiles of 16 features, where one line holds all of a row's codes. Any
// other table is read faster from its own columns.
class CodeTiles {
 public:
  // The columns must outlive this.
  explicit CodeTiles(std::span<const Column> features);
  CodeTiles(const CodeTiles&) = delete;
  CodeTiles& operator=(const CodeTiles&) = delete;

  // The size of the copy, which is 0 if none is made.
  static uint64_t Bytes(uint64_t rows, uint64_t features);

  // All features have the same stride.
  Codes operator[](uint32_t feature) const { return codes_[feature]; }

 private:
  std::vector<uint32_t> tiles_;
  std::vector<Codes> codes_;
};

}  // namespace forewarn
