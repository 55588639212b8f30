#include "server/learners/kernels/kernel_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "server/learners/model_scores.h"

namespace forewarn {
namespace {

float ScoreOfOutput(double output, size_t class_count) {
  const double rounding = ScoreRounding(class_count);
  return (output + std::sqrt(output * output + rounding * rounding)) / 2;
}

// Sends rows down the regions, and writes each one's scores at its place.
struct RegionScorer {
  void Score(const KernelRegion& region, std::span<const Row> rows,
             std::span<const size_t> places) const {
    if (rows.empty() || stop.stop_requested()) return;
    if (region.sides.empty()) return Score(region.machine, rows, places);
    const std::vector<float> projections = Project(model.axes, features, rows, region.direction);
    std::array<std::vector<Row>, 2> side_rows;
    std::array<std::vector<size_t>, 2> side_places;
    for (size_t i = 0; i < rows.size(); ++i) {
      const size_t side = projections[i] > region.threshold;
      side_rows[side].push_back(rows[i]);
      side_places[side].push_back(places[i]);
    }
    for (const size_t side : {0, 1}) Score(region.sides[side], side_rows[side], side_places[side]);
  }

  void Score(const SupportVectors& machine, std::span<const Row> rows,
             std::span<const size_t> places) const {
    const size_t vector_count = machine.points.padded_count();
    std::vector<float> kernel(vector_count * kPanelWidth);
    for (size_t first = 0; first < rows.size() && !stop.stop_requested(); first += kPanelWidth) {
      const auto batch = rows.subspan(first, std::min(kPanelWidth, rows.size() - first));
      const KernelPoints points(model.axes, features, batch);
      for (size_t i = 0; i < vector_count; i += kTileHeight) {
        machine.points.KernelTile(i, points, 0, &kernel[i * kPanelWidth]);
      }
      std::array<float, kTileSize> negated = {};
      for (size_t c = 0; c < model.class_count; ++c) {
        if (c % kTileHeight == 0 && vector_count > 0) {
          negated.fill(0);
          SubtractProduct(&machine.weights[machine.WeightIndex(0, c)], kernel.data(), vector_count,
                          negated.data());
        }
        for (size_t i = 0; i < batch.size(); ++i) {
          scores[places[first + i] * model.class_count + c] = ScoreOfOutput(
              machine.priors[c] - negated[c % kTileHeight * kPanelWidth + i], model.class_count);
        }
      }
    }
  }

  const KernelModel& model;
  std::span<const Column> features;
  const std::stop_token& stop;
  std::span<float> scores;
};

size_t RegionBytes(const KernelRegion& region, size_t axis_count) {
  size_t bytes = BytesOf(region.machine.weights) + BytesOf(region.direction) +
                 sizeof(float) * region.machine.points.padded_count() * (axis_count + 1);
  for (const KernelRegion& side : region.sides) bytes += RegionBytes(side, axis_count);
  return bytes;
}

}  // namespace

std::vector<float> ScoreRows(const KernelModel& model, std::span<const Column> features,
                             std::span<const Row> rows, const std::stop_token& stop) {
  std::vector<float> scores(rows.size() * model.class_count, 1);
  std::vector<size_t> places(rows.size());
  std::iota(places.begin(), places.end(), 0);
  RegionScorer{model, features, stop, scores}.Score(model.root, rows, places);
  return scores;
}

Predictions KernelModel::Predict(TestRows test, const FitOptions& options) const {
  return PublishScores(ScoreRows(*this, test.features, test.rows, options.stop), class_count,
                       options);
}

size_t KernelModel::MemoryBytes() const {
  return BytesOf(axes.numeric) + BytesOf(axes.nominal) + RegionBytes(root, axes.count);
}

}  // namespace forewarn
