#pragma once

#include <cstddef>
#include <span>
#include <stop_token>
#include <vector>

#include "server/learners/kernels/kernel_axes.h"
#include "server/learners/kernels/kernel_points.h"
#include "server/learners/learner.h"

namespace forewarn {

// A class's output is its prior plus the sum, over the support vectors, of their weight for it
// times their kernel with the row. Outputs estimate probabilities, but stray outside [0, 1].
struct SupportVectors {
  size_t WeightIndex(size_t point, size_t label) const {
    return PanelIndex(points.padded_count(), point, label);
  }

  std::vector<float> priors;
  KernelPoints points;
  // In panels: a row for each point, padding included, and a column for each class.
  std::vector<float> weights;
};

// A part of the space, which is either cut in two by a plane or has a machine of its own.
struct KernelRegion {
  // None, or two. A row is in the second if its projection on `direction` exceeds `threshold`.
  std::vector<KernelRegion> sides;
  std::vector<float> direction;
  float threshold = 0;
  // Only without sides.
  SupportVectors machine;
};

// An output's score is max(output, 0) with its corner rounded: (output + hypot(output, this)) / 2.
// Unlike the sharp one it keeps the order of the surest rows, among which strict limits put their
// thresholds.
inline double ScoreRounding(size_t class_count) { return 0.1 / class_count; }

// A trained kernel machine.
struct KernelModel : Model {
  Predictions Predict(TestRows test, const FitOptions& options) const override;
  size_t MemoryBytes() const override;

  size_t class_count = 0;
  KernelAxes axes;
  KernelRegion root;
};

// Scores in proportion to each class's probability, row after row.
std::vector<float> ScoreRows(const KernelModel& model, std::span<const Column> features,
                             std::span<const Row> rows, const std::stop_token& stop);

}  // namespace forewarn
