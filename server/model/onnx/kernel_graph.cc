#include <algorithm>
#include <numbers>
#include <vector>

#include "server/model/onnx/feature_matrix.h"
#include "server/model/onnx/model_graphs.h"

namespace forewarn::onnx_file {
namespace {

Value NumericCoordinates(Graph& graph, const FeatureMatrix& matrix, const KernelAxes& axes) {
  std::vector<int64_t> columns;
  std::vector<double> half_lows;
  std::vector<double> half_ranges;
  std::vector<double> means;
  std::vector<double> factors;
  for (const KernelAxes::Numeric& axis : axes.numeric) {
    columns.push_back(matrix.columns[axis.feature]);
    half_lows.push_back(axis.low / 2);
    half_ranges.push_back(axis.high / 2 - axis.low / 2);
    means.push_back(axis.mean);
    factors.push_back(axis.factor);
  }
  constexpr double kFarthest = KernelAxes::Numeric::kFarthest;
  const Value numbers = graph.Columns(matrix.values, columns);
  Value value = graph.Op("Mul", {numbers, graph.Scalar(0.5)});
  value = graph.Op("Div",
                   {graph.Op("Sub", {value, graph.Vector(half_lows)}), graph.Vector(half_ranges)});
  value = graph.Op("Clip", {value, graph.Scalar(-kFarthest), graph.Scalar(1 + kFarthest)});
  value = graph.Op("Mul", {graph.Op("Sub", {value, graph.Vector(means)}), graph.Vector(factors)});
  return graph.Cast(graph.Op("Where", {graph.IsKnown(numbers), value, graph.Scalar(0.0)}), kFloat);
}

// They end with an axis on which every point is at 0, so that there always is one.
Value NominalCoordinates(Graph& graph, const FeatureMatrix& matrix, const KernelAxes& axes) {
  std::vector<int64_t> columns;
  std::vector<double> numbers;
  for (const KernelAxes::Nominal& nominal : axes.nominal) {
    for (uint32_t number = 1; number <= nominal.categories.size(); ++number) {
      columns.push_back(matrix.columns[nominal.feature]);
      numbers.push_back(number);
    }
  }
  columns.push_back(matrix.zero_column);
  numbers.push_back(1);
  const Value is_set =
      graph.Op("Equal", {graph.Columns(matrix.values, columns), graph.Vector(numbers)});
  return graph.Op("Mul", {graph.Cast(is_set, kFloat), graph.Scalar(axes.indicator)});
}

struct RegionWriter {
  // Every machine scores every row, and the row's own region is picked afterwards.
  Value Outputs(const KernelRegion& region) const {
    if (region.sides.empty()) return Outputs(region.machine);
    std::vector<float> direction = region.direction;
    direction.push_back(0);
    const Value projections =
        graph.Op("MatMul", {points, graph.Constant(Tensor(direction, {std::ssize(direction), 1}))});
    const Value beyond = graph.Op("Greater", {projections, graph.Scalar(region.threshold)});
    return graph.Op("Where", {beyond, Outputs(region.sides[1]), Outputs(region.sides[0])});
  }

  Value Outputs(const SupportVectors& machine) const {
    const int64_t axis_count = model.axes.count;
    const int64_t class_count = model.class_count;
    // A machine without support vectors gets one with no weight.
    const int64_t count = std::max<int64_t>(machine.points.padded_count(), 1);
    std::vector<float> coordinates((axis_count + 1) * count);
    std::vector<float> own_half_squares(count);
    std::vector<float> weights(count * class_count);
    for (size_t point = 0; point < machine.points.padded_count(); ++point) {
      for (int64_t axis = 0; axis < axis_count; ++axis) {
        const float coordinate = coordinates[axis * count + point] =
            machine.points.coordinate(point, axis);
        own_half_squares[point] += coordinate * coordinate / 2;
      }
      for (int64_t label = 0; label < class_count; ++label) {
        weights[point * class_count + label] = machine.weights[machine.WeightIndex(point, label)];
      }
    }
    Value power =
        graph.Op("MatMul", {points, graph.Constant(Tensor(coordinates, {axis_count + 1, count}))});
    power =
        graph.Op("Sub", {graph.Op("Sub", {power, half_squares}), graph.Vector(own_half_squares)});
    power = graph.Op("Max", {power, graph.Scalar(-kMostHalvings)});
    const Value kernel =
        graph.Op("Exp", {graph.Op("Mul", {power, graph.Scalar(std::numbers::ln2_v<float>)})});
    const Value sums =
        graph.Op("MatMul", {kernel, graph.Constant(Tensor(weights, {count, class_count}))});
    return graph.Op("Add", {sums, graph.Vector(machine.priors)});
  }

  Graph& graph;
  const KernelModel& model;
  Value points;
  // Half of each point's squared length.
  Value half_squares;
};

}  // namespace

Value AddKernelModel(Graph& graph, const SampleCoder& coder, const KernelModel& model) {
  const KernelAxes& axes = model.axes;
  const FeatureMatrix matrix(graph, coder, [&](uint32_t feature, uint32_t code) -> float {
    return std::ranges::lower_bound(axes.nominal, feature, {}, &KernelAxes::Nominal::feature)
        ->categories.NumberOf(code);
  });
  std::vector<Value> pieces;
  if (!axes.numeric.empty()) pieces.push_back(NumericCoordinates(graph, matrix, axes));
  pieces.push_back(NominalCoordinates(graph, matrix, axes));
  const Value points = graph.Op("Concat", pieces).Set("axis", 1);
  const Value squares = graph.Op("ReduceSumSquare", {points}).Set("axes", std::vector<int64_t>{1});
  const RegionWriter writer{graph, model, points, graph.Op("Mul", {squares, graph.Scalar(0.5F)})};

  const Value outputs = graph.Cast(writer.Outputs(model.root), kDouble);
  const double rounding = ScoreRounding(model.class_count);
  const Value hypot = graph.Op(
      "Sqrt",
      {graph.Op("Add", {graph.Op("Mul", {outputs, outputs}), graph.Scalar(rounding * rounding)})});
  return graph.Op("Add", {outputs, hypot});
}

}  // namespace forewarn::onnx_file
