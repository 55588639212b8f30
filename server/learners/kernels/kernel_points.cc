#include "server/learners/kernels/kernel_points.h"

#include <algorithm>
#include <array>

namespace forewarn {

KernelPoints::KernelPoints(const KernelAxes& axes, std::span<const Column> features,
                           std::span<const Row> rows)
    : panels_(ToPoints(axes, features, rows)),
      axis_count_(axes.count),
      half_squares_(PaddedToPanels(rows.size())) {
  for (size_t first = 0; first < padded_count(); first += kPanelWidth) {
    for (size_t axis = 0; axis < axis_count_; ++axis) {
      const float* const values = column(first) + axis * kPanelWidth;
      for (size_t j = 0; j < kPanelWidth; ++j)
        half_squares_[first + j] += values[j] * values[j] / 2;
    }
  }
}

void KernelPoints::KernelTile(size_t first, const KernelPoints& others, size_t panel,
                              float* tile) const {
  // Half the squared distance of a and b is a'a / 2 + b'b / 2 - a'b.
  std::array<float, kPanelWidth> other_squares = {};
  std::copy_n(&others.half_squares_[panel * kPanelWidth], kPanelWidth, other_squares.begin());
  for (size_t i = 0; i < kTileHeight; ++i) {
    const float square = half_squares_[first + i];
    for (size_t j = 0; j < kPanelWidth; ++j) tile[i * kPanelWidth + j] = square + other_squares[j];
  }
  SubtractProduct(column(first), others.column(panel * kPanelWidth), axis_count_, tile);
  RaiseHalfTo(tile, kTileSize);
}

}  // namespace forewarn
