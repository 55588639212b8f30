#include "server/learners/trees/tree.h"

#include <algorithm>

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

void Tree::AddScores(ClassScores& scores) {
  WeighEqually(fold_->test(), test_rows_);
  AddScores(kRoot, kRoot, test_rows_, scores);
}

void Tree::AddScores(uint32_t id, uint32_t parent, std::span<WeightedRow> rows,
                     ClassScores& scores) {
  if (rows.empty()) return;
  const Node& here = nodes_[id];
  if (!here.is_leaf()) {
    Branches branches = Divide(id, rows);
    for (uint32_t branch = 0; branch < here.question.branch_count(); ++branch) {
      const uint32_t child = here.first_child + branch;
      AddScores(child, id, branches.Take(branch, nodes_[child].share), scores);
    }
    return;
  }
  const bool empty = std::ranges::max(class_weights(id)) == 0;
  const std::span<const Weight> weights = class_weights(empty ? parent : id);
  const auto total = static_cast<double>(TotalWeight(weights));
  for (size_t label = 0; label < weights.size(); ++label) {
    if (weights[label] == 0) continue;
    const double frequency = static_cast<double>(weights[label]) / total;
    for (const WeightedRow& row : rows) {
      scores.of(fold_->index(row.row))[label] += frequency * InRows(row.weight);
    }
  }
}

}  // namespace forewarn
