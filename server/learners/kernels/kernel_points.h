#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "server/learners/kernels/kernel_axes.h"
#include "server/learners/simd/panel_math.h"

namespace forewarn {

// Points in panels, as ToPoints gives them, and the kernel between them.
class KernelPoints {
 public:
  KernelPoints() = default;
  KernelPoints(const KernelAxes& axes, std::span<const Column> features, std::span<const Row> rows);

  // Including the origins that fill up the last panel.
  size_t padded_count() const { return half_squares_.size(); }
  float coordinate(size_t point, size_t axis) const { return column(point)[axis * kPanelWidth]; }

  // Fills a tile with the kernel of the points from `first` on, a multiple of kTileHeight, and one
  // panel of the others.
  void KernelTile(size_t first, const KernelPoints& others, size_t panel, float* tile) const;

 private:
  const float* column(size_t point) const {
    // Without an axis there is no array to point into.
    return panels_.empty() ? nullptr : &panels_[PanelIndex(axis_count_, 0, point)];
  }

  std::vector<float> panels_;
  size_t axis_count_ = 0;
  // Half of each point's squared length.
  std::vector<float> half_squares_;
};

}  // namespace forewarn
