#include "server/learners/trees/tree.h"

#include "absl/container/inlined_vector.h"

namespace forewarn {

void Tree::Reset(const Fold& fold) {
  fold_ = &fold;
  nodes_.assign(1, {});
  class_weights_.assign(fold.class_count(), 0);
}

void Tree::Count(uint32_t id, std::span<const WeightedRow> rows) {
  const std::span<Weight> weights = class_weights(id);
  for (const WeightedRow& row : rows) weights[fold_->label(row.row)] += row.weight;
}

uint32_t Tree::Split(uint32_t id, const Question& question) {
  nodes_[id].question = question;
  nodes_[id].first_child = nodes_.size();
  nodes_.resize(nodes_.size() + question.branch_count());
  class_weights_.resize(nodes_.size() * fold_->class_count());
  return nodes_[id].first_child;
}

void Tree::Unsplit(uint32_t id) {
  nodes_[id].question = {};
  nodes_.resize(nodes_[id].first_child);
  class_weights_.resize(nodes_.size() * fold_->class_count());
}

StoredTree Tree::Store() {
  StoredTree stored;
  Store(kRoot, kRoot, 0, stored);
  return stored;
}

void Tree::Store(uint32_t id, uint32_t parent, uint32_t stored_id, StoredTree& stored) {
  const Node& here = nodes_[id];
  if (here.is_leaf()) return stored.SetLeaf(stored_id, class_weights(IsEmpty(id) ? parent : id));
  const bool numeric = here.question.column->numeric();
  absl::InlinedVector<uint32_t, 12> branches;
  for (uint32_t branch = 0; branch < here.question.branch_count(); ++branch) {
    if (numeric || !IsEmpty(here.first_child + branch)) branches.push_back(branch);
  }
  uint32_t stored_child = stored.Split(stored_id, here.question, branches);
  for (const uint32_t branch : branches) {
    stored.nodes[stored_child].share = nodes_[here.first_child + branch].share;
    Store(here.first_child + branch, id, stored_child++, stored);
  }
  if (!numeric) stored.SetLeaf(stored_child, class_weights(id));
}

}  // namespace forewarn
