#include "server/learners/kernels/kernel_axes.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "server/learners/simd/panel_math.h"

namespace forewarn {
namespace {

constexpr uint32_t kLeastAxisRows = 2;

// The more nominal features there are, the fewer categories of each get an axis.
size_t AxesPerNominalFeature(size_t nominal_features) {
  constexpr size_t kAxesToShare = 1024;
  return std::clamp<size_t>(kAxesToShare / std::max<size_t>(nominal_features, 1), 2, 32);
}

double PositionOf(const KernelAxes::Numeric& axis, double number) {
  constexpr double kFarthest = KernelAxes::Numeric::kFarthest;
  return std::clamp(UnitScale(axis.low, axis.high)(number), -kFarthest, 1 + kFarthest);
}

// Nothing if the feature is constant.
std::optional<KernelAxes::Numeric> Standardise(const Fold& fold, uint32_t feature) {
  const Column& column = fold.features()[feature];
  const std::span<const Row> sorted = fold.SortedTrain(feature);
  if (sorted.empty()) return std::nullopt;
  const auto number = [&](size_t i) { return column.numbers()[column.codes()[sorted[i]]]; };
  // One wild reading would otherwise squeeze all the others into a point.
  const size_t last = sorted.size() - 1;
  size_t trimmed = (sorted.size() + 80) / 100;
  if (number(trimmed) == number(last - trimmed)) trimmed = 0;
  KernelAxes::Numeric axis = {feature, number(trimmed), number(last - trimmed)};
  double sum = 0;
  double squares = 0;
  for (size_t i = 0; i <= last; ++i) {
    const double position = PositionOf(axis, number(i));
    sum += position;
    squares += position * position;
  }
  axis.mean = sum / sorted.size();
  const double variance = squares / sorted.size() - axis.mean * axis.mean;
  if (variance <= 0) return std::nullopt;
  axis.factor = 1 / std::sqrt(variance);
  return axis;
}

// The sum of the variances of the categories' indicators.
double IndicatorVariance(const Fold& fold, const KernelAxes::Nominal& nominal) {
  std::vector<double> counts(nominal.categories.size() + 1);
  const std::span<const uint32_t> codes = fold.features()[nominal.feature].codes();
  for (const Row row : fold.train()) ++counts[nominal.categories.NumberOf(codes[row])];
  double variance = 0;
  for (const double count : std::span(counts).subspan(1)) {
    const double share = count / fold.train().size();
    variance += share * (1 - share);
  }
  return variance;
}

}  // namespace

KernelAxes ChooseAxes(const Fold& fold) {
  KernelAxes axes;
  const uint8_t most_categories =
      AxesPerNominalFeature(std::ranges::count(fold.features(), false, &Column::numeric));
  double variance = 0;
  for (const uint32_t feature : fold.all_features()) {
    const Column& column = fold.features()[feature];
    if (!column.numeric()) {
      KernelAxes::Nominal nominal = {feature,
                                     {column, fold.train(), kLeastAxisRows, most_categories}};
      variance += IndicatorVariance(fold, nominal);
      axes.count += nominal.categories.size();
      axes.nominal.push_back(std::move(nominal));
    } else if (const auto axis = Standardise(fold, feature)) {
      variance += static_cast<double>(fold.SortedTrain(feature).size()) / fold.train().size();
      ++axes.count;
      axes.numeric.push_back(*axis);
    }
  }
  // The kernel is exp(-gamma * squared distance). The usual gamma is one over the total variance.
  const double gamma = 1 / std::max(variance, 1.0);
  const double scale = std::sqrt(2 * std::numbers::log2e * gamma);
  for (KernelAxes::Numeric& axis : axes.numeric) axis.factor *= scale;
  axes.indicator = scale;
  return axes;
}

size_t MostKernelAxes(const TableSize& size) {
  const uint64_t nominal = size.nominal_features;
  // Missing is one more value of each feature.
  return size.numeric_features + std::min<uint64_t>(nominal * AxesPerNominalFeature(nominal),
                                                    size.nominal_values + nominal);
}

std::vector<float> ToPoints(const KernelAxes& axes, std::span<const Column> features,
                            std::span<const Row> rows) {
  std::vector<float> points(PaddedToPanels(rows.size()) * axes.count);
  const auto coordinate = [&](size_t i, size_t axis) -> float& {
    return points[PanelIndex(axes.count, axis, i)];
  };
  size_t next_axis = 0;
  for (const KernelAxes::Numeric& axis : axes.numeric) {
    const Column& column = features[axis.feature];
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint32_t code = column.codes()[rows[i]];
      if (code == kMissing) continue;
      coordinate(i, next_axis) =
          (PositionOf(axis, column.numbers()[code]) - axis.mean) * axis.factor;
    }
    ++next_axis;
  }
  for (const KernelAxes::Nominal& nominal : axes.nominal) {
    const std::span<const uint32_t> codes = features[nominal.feature].codes();
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint8_t number = nominal.categories.NumberOf(codes[rows[i]]);
      if (number > 0) coordinate(i, next_axis + number - 1) = axes.indicator;
    }
    next_axis += nominal.categories.size();
  }
  return points;
}

std::vector<float> Project(std::span<const float> points, size_t count,
                           std::span<const float> direction) {
  std::vector<float> projections(PaddedToPanels(count));
  for (size_t first = 0; first < count; first += kPanelWidth) {
    for (size_t axis = 0; axis < direction.size(); ++axis) {
      const float* const values = &points[PanelIndex(direction.size(), axis, first)];
      for (size_t j = 0; j < kPanelWidth; ++j)
        projections[first + j] += direction[axis] * values[j];
    }
  }
  projections.resize(count);
  return projections;
}

std::vector<float> Project(const KernelAxes& axes, std::span<const Column> features,
                           std::span<const Row> rows, std::span<const float> direction) {
  // The points of all rows at once could be larger than the table.
  constexpr size_t kBatchRows = 256;
  std::vector<float> projections;
  for (size_t first = 0; first < rows.size(); first += kBatchRows) {
    const auto batch = rows.subspan(first, std::min(kBatchRows, rows.size() - first));
    const std::vector<float> part =
        Project(ToPoints(axes, features, batch), batch.size(), direction);
    projections.insert(projections.end(), part.begin(), part.end());
  }
  return projections;
}

}  // namespace forewarn
