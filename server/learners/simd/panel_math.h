#pragma once

#include <cstddef>
#include <cstdint>

// Matrix products and powers with the widest vectors that the processor has. Each lane does the
// same operations in the same order, none of them fused, so the width never changes a result.
namespace forewarn {

// A panel is a matrix with this many columns, stored row after row.
inline constexpr size_t kPanelWidth = 32;
// A tile is this many rows of a panel.
inline constexpr size_t kTileHeight = 8;
inline constexpr size_t kTileSize = kTileHeight * kPanelWidth;

constexpr size_t PaddedToPanels(size_t columns) {
  return (columns + kPanelWidth - 1) / kPanelWidth * kPanelWidth;
}

// The place of an element in a matrix that is stored as panels of `height` rows, left to right.
constexpr size_t PanelIndex(size_t height, size_t row, size_t column) {
  return (column / kPanelWidth * height + row) * kPanelWidth + column % kPanelWidth;
}

// Subtracts left' * right from the tile. `right` is the first `depth` rows of a panel, and `left`
// points at kTileHeight adjacent columns of another.
void SubtractProduct(const float* left, const float* right, size_t depth, float* tile);

// What stands for 1 in sixteen bits.
inline constexpr float kFixedPointOne = 65535;

// Stores a tile of values from 0 to 1 in sixteen bits, in rows that start `stride` apart.
void StoreFixedPoint(const float* tile, size_t stride, uint16_t* rows);

// Adds factor * values to the sums. `count` is a multiple of kPanelWidth.
void AddMultiple(float factor, const uint16_t* values, size_t count, float* sums);

// Powers stop falling here, which keeps their products clear of the slow subnormal numbers.
inline constexpr float kMostHalvings = 40;

// Replaces each value x, at least -100, with 2^-x, to six digits. `count` is a multiple of 4.
void RaiseHalfTo(float* values, size_t count);

}  // namespace forewarn
