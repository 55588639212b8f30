// Random forest (Breiman 2001): unpruned trees whose class frequencies are averaged.
//
// Predict stores no tree. The test rows go down each tree as it grows, and a branch that none of
// them reaches is never grown. The answers are those of Train's whole trees, because every node has
// a seed of its own.

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "absl/container/fixed_array.h"
#include "common/random.h"
#include "server/learners/class_scores.h"
#include "server/learners/makers.h"
#include "server/learners/trees/forest_plan.h"
#include "server/learners/trees/rounded_branches.h"
#include "server/learners/trees/split_scanner.h"
#include "server/learners/trees/tree_model.h"

namespace forewarn {
namespace {

constexpr auto kCriterion = SplitScanner::Criterion::kGain;

class RandomForest : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) override {
    Prepare(fold);
    auto model = std::make_unique<TreeModel>();
    model->class_count = fold.class_count();
    model->rounds_shares = true;
    for (int tree = 0; tree < tree_count_ && !options.stop.stop_requested(); ++tree) {
      StoredTree& stored = model->trees.emplace_back();
      const uint64_t seed = DrawBootstrap(options, tree);
      GrowWhole(seed, bootstrap_, 0, stored);
      stored.nodes.shrink_to_fit();
      stored.votes.shrink_to_fit();
    }
    return model;
  }

  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    Prepare(fold);
    scores_ = ClassScores(fold.test().size(), fold.class_count());
    WeighEqually(fold.test(), undecided_);
    next_check_.assign(fold.test().size(), tree_count_ / 2 + 1);
    for (int tree = 0; tree < tree_count_ && !undecided_.empty(); ++tree) {
      if (options.stop.stop_requested()) return;
      const uint64_t seed = DrawBootstrap(options, tree);
      test_ = undecided_;
      Grow(seed, bootstrap_, test_);
      if (!options.scores && tree >= tree_count_ / 2) DropDecided(tree + 1);
    }
    predictions = scores_.Publish(options, kEpsilon);
  }

 private:
  void Prepare(const Fold& fold) {
    fold_ = &fold;
    const ForestPlan plan(fold);
    tree_count_ = plan.tree_count;
    parts_per_draw_ = plan.parts_per_draw;
    scanner_.SetFold(fold);
    features_.assign(fold.all_features().begin(), fold.all_features().end());
  }

  // Fills bootstrap_ for a tree, and returns the seed of its root.
  uint64_t DrawBootstrap(const FitOptions& options, int tree) {
    Random random(DeriveSeed(options.seed, tree));
    const uint32_t parts = parts_per_draw_;
    draws_.assign(fold_->train().size(), 0);
    for (size_t i = 0; i < draws_.size(); ++i) draws_[random.Below(draws_.size())] += parts;
    WeighByDraws(*fold_, draws_, bootstrap_);
    return random.Next();
  }

  // A row is decided once its lead exceeds the number of trees still to come.
  void DropDecided(int trees_done) {
    std::erase_if(undecided_, [&](const WeightedRow& row) {
      const uint32_t index = fold_->index(row.row);
      if (trees_done < next_check_[index]) return false;
      double first = 0;
      double second = 0;
      for (const double score : scores_.of(index)) {
        second = std::max(second, std::min(first, score));
        first = std::max(first, score);
      }
      // The lead is `gap` short of being decisive. Each further tree adds at most one to the lead
      // and takes one from the trees to come, so there is no need to check sooner.
      const double gap = tree_count_ - trees_done - (first - second) + 1e-3;
      next_check_[index] = trees_done + static_cast<int>(gap / 2) + 1;
      return gap < 0;
    });
  }

  // Examines log2(features) + 1 random features, and then one more at a time until one gains. They
  // are drawn by a partial shuffle, which is undone afterwards.
  std::optional<Candidate> Choose(const NodeRows& node, uint64_t seed) {
    if (node.IsPure() || !WeighsAtLeast(node.weight(), 2 * kOneRow * parts_per_draw_))
      return std::nullopt;
    Random random(seed);
    const uint32_t feature_count = features_.size();
    const uint32_t sample_size = std::bit_width(feature_count);
    swaps_.clear();
    const auto draw_feature = [&] {
      const uint32_t drawn = swaps_.size();
      swaps_.push_back(drawn + random.Below(feature_count - drawn));
      std::swap(features_[drawn], features_[swaps_.back()]);
    };
    while (swaps_.size() < sample_size) draw_feature();
    std::optional<Candidate> best = scanner_.Best({features_.data(), sample_size}, kCriterion);
    while (!best && swaps_.size() < feature_count) {
      draw_feature();
      const uint32_t feature = features_[swaps_.size() - 1];
      if (scanner_.Varies(feature)) best = scanner_.Best({&feature, 1}, kCriterion);
    }
    for (size_t i = swaps_.size(); i-- > 0;) std::swap(features_[i], features_[swaps_[i]]);
    return best;
  }

  // The rows are ordered by class, and are overwritten.
  void GrowWhole(uint64_t seed, std::span<WeightedRow> train, uint32_t id, StoredTree& tree) {
    const NodeRows& node = scanner_.SetNode(train);
    const auto set_leaf = [&](uint32_t leaf) {
      leaf_weights_.assign(fold_->class_count(), 0);
      for (size_t i = 0; i < node.class_count(); ++i) leaf_weights_[node.label(i)] = node.weight(i);
      tree.SetLeaf(leaf, leaf_weights_);
    };
    const std::optional<Candidate> candidate = Choose(node, seed);
    if (!candidate) return set_leaf(id);

    const Question question = scanner_.MakeQuestion(*candidate, MidpointGoes::kRight);
    Branches branches(*fold_, question, train, scratch_);
    std::vector<uint32_t> grown;
    for (uint32_t branch = 0; branch < question.branch_count(); ++branch) {
      if (!branches.own(branch).empty()) grown.push_back(branch);
    }
    uint32_t child = tree.Split(id, question, grown);
    tree.nodes[id].rounding_start = seed >> 32;
    if (!question.column->numeric()) set_leaf(child + grown.size());
    for (const uint32_t branch : grown) {
      const ShareRange range = branches.Range(branch);
      tree.nodes[child].share = static_cast<double>(range.end - range.begin) / ShareRange::kWhole;
      GrowWhole(DeriveSeed(seed, branch), branches.Take(branch, range, Rounding::ForGrowing(seed)),
                child++, tree);
    }
  }

  void Vote(uint8_t label, double frequency, std::span<const WeightedRow> test) {
    for (const WeightedRow& row : test) {
      scores_.of(fold_->index(row.row))[label] += frequency * InRows(row.weight);
    }
  }

  // Gives the test rows the node's class frequencies.
  void Vote(const NodeRows& node, std::span<const WeightedRow> test) {
    for (size_t i = 0; i < node.class_count(); ++i) {
      Vote(node.label(i), static_cast<double>(node.weight(i)) / static_cast<double>(node.weight()),
           test);
    }
  }

  // The training rows are ordered by class. Both lists are overwritten.
  void Grow(uint64_t seed, std::span<WeightedRow> train, std::span<WeightedRow> test) {
    if (fold_->label(train.front().row) == fold_->label(train.back().row)) {
      Vote(fold_->label(train.front().row), 1, test);
      return;
    }
    const NodeRows& node = scanner_.SetNode(train);
    const std::optional<Candidate> candidate = Choose(node, seed);
    if (!candidate) {
      Vote(node, test);
      return;
    }
    const Question question = scanner_.MakeQuestion(*candidate, MidpointGoes::kRight);
    if (question.branch_count() == 2 && question.column->has_missing()) {
      GrowTwoRounded(seed, question, train, test);
    } else {
      GrowBranches(seed, question, node, train, test);
    }
  }

  void GrowTwoRounded(uint64_t seed, const Question& question, std::span<WeightedRow> train,
                      std::span<WeightedRow> test) {
    const ShareRange left = LeftRange(question, train);
    const TwoRoundedBranches train_branches(question, train, left, Rounding::ForGrowing(seed));
    const TwoRoundedBranches test_branches(question, test, left, Rounding::ForTesting(seed));
    for (const uint32_t branch : {0, 1}) {
      if (test_branches[branch].empty()) continue;
      Grow(DeriveSeed(seed, branch), train_branches[branch], test_branches[branch]);
    }
  }

  void GrowBranches(uint64_t seed, const Question& question, const NodeRows& node,
                    std::span<WeightedRow> train, std::span<WeightedRow> test) {
    Branches train_branches(*fold_, question, train, scratch_);
    Branches test_branches(*fold_, question, test, scratch_);
    // Lists the branches that have both training and test rows, and counts the test rows in those
    // without training rows. An `if` here would often be mispredicted.
    const uint32_t branch_count = question.branch_count();
    absl::FixedArray<uint32_t, 48> reached(branch_count);
    const bool test_has_missing = !test_branches.missing().empty();
    size_t reached_count = 0;
    size_t in_empty_branches = 0;
    for (uint32_t branch = 0; branch < branch_count; ++branch) {
      const bool grown = !train_branches.own(branch).empty();
      reached[reached_count] = branch;
      reached_count += grown & (test_has_missing | !test_branches.own(branch).empty());
      in_empty_branches += test_branches.own(branch).size() * !grown;
    }
    // Test rows in a branch without training rows get this node's class frequencies.
    for (uint32_t branch = 0; in_empty_branches > 0; ++branch) {
      if (test_branches.own(branch).size() * train_branches.own(branch).empty() == 0) continue;
      Vote(node, test_branches.own(branch));
      in_empty_branches -= test_branches.own(branch).size();
    }
    const bool has_missing = test_has_missing || !train_branches.missing().empty();
    for (const uint32_t branch : std::span(reached).first(reached_count)) {
      const ShareRange range = has_missing ? train_branches.Range(branch) : ShareRange();
      const std::span<WeightedRow> branch_test =
          test_branches.Take(branch, range, Rounding::ForTesting(seed));
      if (branch_test.empty()) continue;
      Grow(DeriveSeed(seed, branch), train_branches.Take(branch, range, Rounding::ForGrowing(seed)),
           branch_test);
    }
  }

  const Fold* fold_ = nullptr;
  int tree_count_ = 0;
  uint32_t parts_per_draw_ = 0;
  SplitScanner scanner_;
  ClassScores scores_{0, 0};
  std::vector<Weight> leaf_weights_;
  // Every feature's index. They are ascending, except during Choose.
  std::vector<uint32_t> features_;
  std::vector<uint32_t> swaps_;
  std::vector<uint32_t> draws_;
  std::vector<WeightedRow> bootstrap_;
  std::vector<WeightedRow> undecided_;
  std::vector<WeightedRow> test_;
  // By test row, how many trees it takes before the row can be decided.
  std::vector<int> next_check_;
  std::vector<WeightedRow> scratch_;
};

}  // namespace

std::unique_ptr<Learner> MakeRandomForest() { return std::make_unique<RandomForest>(); }

}  // namespace forewarn
