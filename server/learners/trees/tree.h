#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/class_scores.h"
#include "server/learners/fold.h"
#include "server/learners/trees/branches.h"
#include "server/learners/trees/tree_model.h"

namespace forewarn {

// A growing decision tree, for the learners that prune. Nodes are known by number, and adding some
// invalidates references to the others.
class Tree {
 public:
  static constexpr uint32_t kRoot = 0;

  struct Node {
    bool is_leaf() const { return question.column == nullptr; }

    Question question;
    // The children are consecutive.
    uint32_t first_child = 0;
    // The share of a row's weight that comes here if the row lacks the parent's feature.
    double share = 0;
  };

  // Leaves just an empty root. The fold must outlive the tree's use.
  void Reset(const Fold& fold);

  Node& node(uint32_t id) { return nodes_[id]; }

  std::span<Weight> class_weights(uint32_t id) {
    return {&class_weights_[size_t{id} * fold_->class_count()], fold_->class_count()};
  }

  // Adds training rows to the node's class weights.
  void Count(uint32_t id, std::span<const WeightedRow> rows);

  // Gives a leaf a question and empty children, and returns the first of them.
  uint32_t Split(uint32_t id, const Question& question);

  // Makes the node a leaf again. Every Split since its own must have been below it.
  void Unsplit(uint32_t id);

  Branches Divide(uint32_t id, std::span<WeightedRow> rows) {
    return {*fold_, nodes_[id].question, rows, scratch_};
  }

  // The finished tree, in which an empty leaf gives its parent's class frequencies.
  StoredTree Store();

 private:
  void Store(uint32_t id, uint32_t parent, uint32_t stored_id, StoredTree& stored);
  bool IsEmpty(uint32_t id) { return TotalWeight(class_weights(id)) == 0; }

  const Fold* fold_ = nullptr;
  std::vector<Node> nodes_;
  std::vector<Weight> class_weights_;
  std::vector<WeightedRow> scratch_;
};

}  // namespace forewarn
