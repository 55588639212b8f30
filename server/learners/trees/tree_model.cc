#include "server/learners/trees/tree_model.h"

#include <algorithm>
#include <cmath>

#include "server/learners/class_scores.h"

namespace forewarn {
namespace {

// Sends one row down a tree.
struct TreeWalk {
  void AddVotes(const TreeNode* node, uint32_t weight) const {
    while (node->kind != TreeNode::Kind::kLeaf) {
      const Column& column = features[node->feature];
      const uint32_t code = column.codes()[row];
      const auto children = std::span(tree.nodes).subspan(node->first, node->count);
      if (code == kMissing) return Share(*node, children, weight);
      if (node->kind == TreeNode::Kind::kNumeric) {
        node = &children[column.numbers()[code] > node->threshold];
      } else {
        const auto child = std::ranges::lower_bound(children, code, {}, &TreeNode::category);
        node = child->category == code ? &*child : &children.back();
      }
    }
    for (const LeafVote& vote : std::span(tree.votes).subspan(node->first, node->count)) {
      scores[vote.label] += vote.frequency * InRows(weight);
    }
  }

  void Share(const TreeNode& node, std::span<const TreeNode> children, uint32_t weight) const {
    const Rounding rounding = Rounding::ForTesting(uint64_t{node.rounding_start} << 32);
    ShareRange range;
    for (const TreeNode& child : children) {
      range = {range.end, range.end + static_cast<int64_t>(child.share * ShareRange::kWhole)};
      const uint32_t part =
          rounds_shares ? rounding.Part({row, weight}, range) : std::lrint(weight * child.share);
      if (part > 0) AddVotes(&child, part);
    }
  }

  const StoredTree& tree;
  bool rounds_shares;
  std::span<const Column> features;
  Row row;
  std::span<double> scores;
};

}  // namespace

uint32_t StoredTree::Split(uint32_t id, const Question& question,
                           std::span<const uint32_t> branches) {
  const bool numeric = question.column->numeric();
  const uint32_t first = nodes.size();
  for (const uint32_t branch : branches) nodes.push_back({.category = branch});
  if (!numeric) nodes.emplace_back();
  TreeNode& node = nodes[id];
  node.kind = numeric ? TreeNode::Kind::kNumeric : TreeNode::Kind::kNominal;
  node.feature = question.feature;
  node.threshold = question.highest_left;
  node.first = first;
  node.count = nodes.size() - first;
  return first;
}

void StoredTree::SetLeaf(uint32_t id, std::span<const Weight> class_weights) {
  const auto total = static_cast<double>(TotalWeight(class_weights));
  nodes[id].first = votes.size();
  for (size_t label = 0; label < class_weights.size(); ++label) {
    if (class_weights[label] == 0) continue;
    votes.push_back(
        {static_cast<uint8_t>(label), static_cast<double>(class_weights[label]) / total});
  }
  nodes[id].count = votes.size() - nodes[id].first;
}

Predictions TreeModel::Predict(TestRows test, const FitOptions& options) const {
  ClassScores scores(test.rows.size(), class_count);
  for (const StoredTree& tree : trees) {
    for (size_t i = 0; i < test.rows.size(); ++i) {
      TreeWalk{tree, rounds_shares, test.features, test.rows[i], scores.of(i)}.AddVotes(
          tree.nodes.data(), kOneRow);
    }
  }
  return scores.Publish(options, kEpsilon);
}

size_t TreeModel::MemoryBytes() const {
  size_t bytes = 0;
  for (const StoredTree& tree : trees) bytes += BytesOf(tree.nodes) + BytesOf(tree.votes);
  return bytes;
}

}  // namespace forewarn
