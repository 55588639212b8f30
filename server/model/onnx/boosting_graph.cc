#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include "server/learners/simd/panel_math.h"
#include "server/model/onnx/feature_matrix.h"
#include "server/model/onnx/model_graphs.h"

namespace forewarn::onnx_file {
namespace {

// The highest number in a bin. Bin 0 has none.
double HighestOfBin(const FeatureBins& bins, uint8_t bin) {
  constexpr double kInfinite = std::numeric_limits<double>::infinity();
  if (bin == 0) return -kInfinite;
  return bin > bins.thresholds.size() ? kInfinite : bins.thresholds[bin - 1];
}

// The attributes of a TreeEnsembleRegressor. Its thresholds are doubles, as the model's are.
class Ensemble {
 public:
  Ensemble(const BoostedTrees& model, const FeatureMatrix& matrix)
      : model_(model), matrix_(matrix) {}

  void Add(const BoostedTree& tree) {
    root_ = modes_.size();
    std::vector<int64_t> leaves = {AddLeaf()};
    for (const BinSplit& split : tree.splits) {
      const size_t node = root_ + leaves[split.leaf];
      const FeatureBins& bins = model_.bins[split.feature];
      leaves[split.leaf] = AddLeaf();
      leaves.push_back(AddLeaf());
      if_false_[node] = leaves[split.leaf];
      if_true_[node] = leaves.back();
      columns_[node] = matrix_.columns[split.feature];
      // A range is one category, or the lowest numbers with or without the missing ones.
      modes_[node] = bins.numeric ? "BRANCH_LEQ" : "BRANCH_EQ";
      thresholds_[node] = bins.numeric ? HighestOfBin(bins, split.last_bin) : split.last_bin;
      missing_is_true_[node] = split.first_bin == 0;
    }
    for (size_t leaf = 0; leaf < leaves.size(); ++leaf) {
      for (size_t label = 0; label < model_.priors.size(); ++label) {
        value_trees_.push_back(tree_count_);
        value_nodes_.push_back(leaves[leaf]);
        value_classes_.push_back(label);
        values_.push_back(tree.values[leaf * model_.quads_per_leaf() + label / 4][label % 4]);
      }
    }
    ++tree_count_;
  }

  Value Sums(Graph& graph) const {
    return graph.Op("TreeEnsembleRegressor", {matrix_.values}, kMlDomain)
        .Set("n_targets", std::ssize(model_.priors))
        .Set("nodes_treeids", trees_)
        .Set("nodes_nodeids", ids_)
        .Set("nodes_modes", modes_)
        .Set("nodes_featureids", columns_)
        .Set("nodes_values_as_tensor", Tensor(thresholds_, {std::ssize(thresholds_)}))
        .Set("nodes_missing_value_tracks_true", missing_is_true_)
        .Set("nodes_truenodeids", if_true_)
        .Set("nodes_falsenodeids", if_false_)
        .Set("target_treeids", value_trees_)
        .Set("target_nodeids", value_nodes_)
        .Set("target_ids", value_classes_)
        .Set("target_weights_as_tensor", Tensor(values_, {std::ssize(values_)}));
  }

 private:
  // Gives its number within the tree.
  int64_t AddLeaf() {
    trees_.push_back(tree_count_);
    ids_.push_back(modes_.size() - root_);
    modes_.emplace_back("LEAF");
    thresholds_.push_back(0);
    for (auto* field : {&columns_, &missing_is_true_, &if_true_, &if_false_}) field->push_back(0);
    return ids_.back();
  }

  const BoostedTrees& model_;
  const FeatureMatrix& matrix_;
  int64_t tree_count_ = 0;
  size_t root_ = 0;

  // By node.
  std::vector<int64_t> trees_;
  std::vector<int64_t> ids_;
  std::vector<std::string> modes_;
  std::vector<int64_t> columns_;
  std::vector<double> thresholds_;
  std::vector<int64_t> missing_is_true_;
  std::vector<int64_t> if_true_;
  std::vector<int64_t> if_false_;

  // By leaf and class.
  std::vector<int64_t> value_trees_;
  std::vector<int64_t> value_nodes_;
  std::vector<int64_t> value_classes_;
  std::vector<double> values_;
};

}  // namespace

Value AddBoostedTrees(Graph& graph, const SampleCoder& coder, const BoostedTrees& model) {
  const FeatureMatrix matrix(graph, coder, [&](uint32_t feature, uint32_t code) -> float {
    return model.bins[feature].categories.NumberOf(code);
  });
  Ensemble ensemble(model, matrix);
  for (const BoostedTree& tree : model.trees) ensemble.Add(tree);
  // The operator needs a tree.
  if (model.trees.empty()) ensemble.Add({{}, std::vector<Quad>(model.quads_per_leaf())});
  const Value sums = ensemble.Sums(graph);
  const Value highest = graph.Op("ReduceMax", {sums}).Set("axes", std::vector<int64_t>{1});
  const Value powers =
      graph.Op("Max", {graph.Op("Sub", {sums, highest}), graph.Scalar(-kMostHalvings)});
  const Value odds =
      graph.Op("Exp", {graph.Op("Mul", {powers, graph.Scalar(std::numbers::ln2_v<float>)})});
  return graph.Op("Mul", {odds, graph.Vector(model.priors)});
}

}  // namespace forewarn::onnx_file
