#include "server/model/onnx/onnx_file.h"

#include <fmt/core.h>

#include <climits>
#include <nlohmann/json.hpp>
#include <utility>

#include "proto/rules.h"
#include "server/model/onnx/model_graphs.h"

namespace forewarn::onnx_file {
namespace {

// The last of ONNX 1.12. The third set of ML operators brought trees with double thresholds.
constexpr int kIrVersion = 8;
constexpr int kOperatorSet = 17;
constexpr int kMlOperatorSet = 3;

Value AddModel(Graph& graph, const Classifier& classifier) {
  const Model& model = classifier.model();
  if (const auto* boosted = dynamic_cast<const BoostedTrees*>(&model)) {
    return AddBoostedTrees(graph, classifier.coder(), *boosted);
  }
  if (const auto* kernel = dynamic_cast<const KernelModel*>(&model)) {
    return AddKernelModel(graph, classifier.coder(), *kernel);
  }
  return AddTreeModel(graph, classifier.coder(), dynamic_cast<const TreeModel&>(model));
}

// The good label's score becomes the highest or the lowest of all, which gives Classifier's label.
Value ApplyThreshold(Graph& graph, const Value& scores, size_t class_count, uint8_t good_class,
                     float threshold) {
  const Value passes =
      graph.Op("GreaterOrEqual", {graph.Columns(scores, {good_class}), graph.Scalar(threshold)});
  std::vector<int64_t> is_good(class_count);
  is_good[good_class] = 1;
  return graph.Op("Where",
                  {graph.Cast(graph.Vector(is_good), kBool),
                   graph.Op("Where", {passes, graph.Scalar(2.0F), graph.Scalar(-1.0F)}), scores});
}

onnx::GraphProto ClassifierGraph(const Classifier& classifier) {
  Graph graph("classifier");
  const std::vector<std::string>& labels = classifier.labels();
  Value weights = AddModel(graph, classifier);
  if (const std::vector<float>& priors = classifier.class_weights(); !priors.empty()) {
    weights = graph.Op("Mul", {graph.Cast(weights, kFloat), graph.Vector(priors)});
  }
  const Value totals = graph.Op("ReduceSum", {weights, graph.Vector<int64_t>({1})});
  const Value scores = graph.Cast(graph.Op("Div", {weights, totals}), kFloat);
  const std::optional<float> threshold = classifier.threshold();
  const std::optional<uint8_t> good = classifier.good_class();
  const Value ranks =
      threshold && good ? ApplyThreshold(graph, scores, labels.size(), *good, *threshold) : scores;
  const Value classes = graph.Op("ArgMax", {ranks}).Set("axis", 1).Set("keepdims", 0);
  graph.Output(graph.Op("Gather", {graph.Vector(labels), classes}), "label", kString, {kAnySize});
  graph.Output(scores, "scores", kFloat, {kAnySize, std::ssize(labels)});
  return std::move(graph).Finish();
}

void AddMetadata(const Classifier& classifier, onnx::ModelProto& file) {
  const auto add = [&file](const std::string& key, const auto& value) {
    onnx::StringStringEntryProto& entry = *file.add_metadata_props();
    entry.set_key(key);
    entry.set_value(fmt::format("{}", value));
  };
  const auto add_bounds = [&add](const std::string& rate, const v1::Bounded& bounds) {
    add(rate, bounds.predicted());
    add(rate + "_lower_bound", bounds.lower());
    add(rate + "_upper_bound", bounds.upper());
  };
  const Columns columns = Columns::Of(classifier.coder().features());
  add("numbers", nlohmann::json(columns.numeric).dump());
  add("categories", nlohmann::json(columns.nominal).dump());
  add("labels", nlohmann::json(classifier.labels()).dump());

  const v1::Promise& promise = classifier.promise();
  add("station", promise.station());
  add("revision", promise.revision());
  add("sample_count", promise.sample_count());
  add("calibration_version", promise.calibration_version());
  add("verdict", v1::Verdict_Name(promise.verdict()));
  add("learner", promise.learner());
  add("recommended_learner", promise.recommended_learner());
  if (promise.settings().has_good_label()) add("good_label", promise.settings().good_label());
  if (promise.has_threshold()) add("threshold", promise.threshold());
  add_bounds("error", promise.error());
  if (promise.has_escape()) add_bounds("escape", promise.escape());
  if (promise.has_overkill()) add_bounds("overkill", promise.overkill());
}

onnx::ModelProto ClassifierFile(const Classifier& classifier) {
  onnx::ModelProto file;
  file.set_ir_version(kIrVersion);
  file.set_producer_name("forewarn");
  file.add_opset_import()->set_version(kOperatorSet);
  onnx::OperatorSetIdProto& ml_operators = *file.add_opset_import();
  ml_operators.set_domain(kMlDomain);
  ml_operators.set_version(kMlOperatorSet);
  *file.mutable_graph() = ClassifierGraph(classifier);
  AddMetadata(classifier, file);
  return file;
}

}  // namespace
}  // namespace forewarn::onnx_file

namespace forewarn {

const std::vector<std::string>& OnnxLearners() {
  static const auto* const learners = new std::vector<std::string>{
      "boosting", "kernel_machine", "random_forest", "bagging", "decision_tree"};
  return *learners;
}

absl::StatusOr<std::string> ToOnnx(const Classifier& classifier) {
  const onnx::ModelProto file = onnx_file::ClassifierFile(classifier);
  if (file.ByteSizeLong() > INT_MAX) {
    return absl::ResourceExhaustedError(
        "the file would exceed ONNX's limit of 2 GiB; name another learner");
  }
  return file.SerializeAsString();
}

}  // namespace forewarn
