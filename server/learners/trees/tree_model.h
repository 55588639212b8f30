#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/learner.h"
#include "server/learners/trees/branches.h"

namespace forewarn {

struct TreeNode {
  enum class Kind : uint8_t { kLeaf, kNumeric, kNominal };

  Kind kind = Kind::kLeaf;
  uint32_t feature = 0;
  // A leaf's range of the votes, or another node's range of the nodes. A numeric node has two
  // children. A nominal one's are in the order of their categories, and the last is for all others.
  uint32_t first = 0;
  uint32_t count = 0;
  // The value that leads here from a nominal parent.
  uint32_t category = kMissing;
  // The start of the node's Rounding.
  uint32_t rounding_start = 0;
  // Numbers above this go to the second child.
  double threshold = 0;
  // The share of a row's weight that comes here if the row lacks the parent's feature.
  double share = 0;
};

// A class's frequency in a leaf.
struct LeafVote {
  uint8_t label;
  double frequency;
};

// A finished tree. It starts as a root, node 0, and each node is given its content once.
struct StoredTree {
  // Gives the node a question, and a child for each of the branches, which are ascending. The
  // children follow the one that is returned. A nominal question gets one more, for other values.
  uint32_t Split(uint32_t id, const Question& question, std::span<const uint32_t> branches);

  // Makes the node a leaf with these weights by class.
  void SetLeaf(uint32_t id, std::span<const Weight> class_weights);

  std::vector<TreeNode> nodes = {TreeNode()};
  std::vector<LeafVote> votes;
};

// Trees whose class frequencies are averaged.
struct TreeModel : Model {
  Predictions Predict(TestRows test, const FitOptions& options) const override;
  size_t MemoryBytes() const override;

  size_t class_count = 0;
  // Whether a row that lacks a node's feature is shared by Rounding::ForTesting, and not exactly.
  bool rounds_shares = false;
  std::vector<StoredTree> trees;
};

}  // namespace forewarn
