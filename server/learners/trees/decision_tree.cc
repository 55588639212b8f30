// C4.5 release 8 (Quinlan 1993, 1996), with confidence 0.25, two rows a branch and subtree raising.
// Any two distinct values can be cut apart, so that a feature's unit does not matter.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "server/learners/makers.h"
#include "server/learners/thresholds.h"
#include "server/learners/trees/split_scanner.h"
#include "server/learners/trees/tree.h"

namespace forewarn {
namespace {

constexpr Weight kMinBranchWeight = 2 * kOneRow;

Weight MinSide(Weight known, uint32_t class_count) {
  return std::clamp(known / 10 / class_count, kMinBranchWeight, 25 * kOneRow);
}

// The upper confidence limit of the errors that a leaf makes.
double EstimatedErrors(double rows, double errors) {
  constexpr double kConfidence = 0.25;
  constexpr double kNormalQuantile = 0.6744897501960817;
  if (rows < kEpsilon) return 0;
  if (errors < 1) {
    const double without_errors = rows * (1 - std::pow(kConfidence, 1 / rows));
    if (errors == 0) return without_errors;
    return without_errors + errors * (std::max(EstimatedErrors(rows, 1), 1.0) - without_errors);
  }
  if (errors + 0.5 >= rows) return rows;
  const double rate = (errors + 0.5) / rows;
  const double spread = kNormalQuantile * kNormalQuantile / rows;
  return rows *
         (rate + spread / 2 +
          kNormalQuantile * std::sqrt((rate * (1 - rate) + spread / 4) / rows)) /
         (1 + spread);
}

struct LeafErrors {
  explicit LeafErrors(std::span<const Weight> weights)
      : rows(InRows(TotalWeight(weights))), errors(rows - InRows(std::ranges::max(weights))) {}

  double Estimate() const { return EstimatedErrors(rows, errors); }

  double rows;
  double errors;
};

class DecisionTree : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) override {
    fold_ = &fold;
    options_ = &options;
    averages_all_ = std::ranges::all_of(
        fold.features(), [this](const Column& column) { return HasManyValues(column); });
    scanner_.SetFold(fold);
    tree_.Reset(fold);
    WeighByClass(fold, rows_);
    Grow(Tree::kRoot, rows_);
    Prune(Tree::kRoot, rows_);
    auto model = std::make_unique<TreeModel>();
    model->class_count = fold.class_count();
    model->trees.push_back(tree_.Store());
    return model;
  }

 private:
  struct Rated {
    Candidate candidate;
    double gain;
    double ratio;
  };

  bool HasManyValues(const Column& column) const {
    return !column.numeric() && column.cardinality() * 10 >= 3 * fold_->train().size();
  }

  std::optional<Rated> Rate(const NodeRows& node, const Candidate& candidate,
                            const FeatureScan& scan) const {
    const EntropyTable& table = fold_->entropy();
    const double rows = InRows(node.weight());
    double gain = table.Entropy(scan.known()) - candidate.entropy;
    double split_information = table.XLogX(node.weight()) - table.XLogX(scan.missing_weight());
    if (fold_->features()[candidate.feature].numeric()) {
      gain -= table.Log2(scan.CutCount());
      if (gain <= kEpsilon * rows) return std::nullopt;
      const Weight left = scan.LeftWeight();
      split_information -=
          table.XLogX(left) + table.XLogX(node.weight() - scan.missing_weight() - left);
    } else {
      int big_branches = 0;
      scan.ForEachBranch([&](uint32_t, std::span<const Weight> weights) {
        big_branches += WeighsAtLeast(TotalWeight(weights), kMinBranchWeight);
        split_information -= table.XLogX(TotalWeight(weights));
      });
      if (big_branches < 2) return std::nullopt;
    }
    return Rated{candidate, gain / rows, gain / split_information};
  }

  // The highest gain ratio among the features of at least average gain.
  std::optional<Candidate> Choose(const NodeRows& node) {
    rated_.clear();
    double total_gain = 0;
    int averaged = 0;
    scanner_.ForEachCandidate(
        {MinSide, kEpsilon}, [&](const Candidate& candidate, const FeatureScan& scan) {
          const std::optional<Rated> rated = Rate(node, candidate, scan);
          if (!rated) return;
          rated_.push_back(*rated);
          if (averages_all_ || !HasManyValues(fold_->features()[candidate.feature])) {
            total_gain += rated->gain;
            ++averaged;
          }
        });
    std::optional<Candidate> best;
    if (averaged == 0) return best;
    double best_ratio = 0;
    for (const Rated& rated : rated_) {
      if (rated.gain >= total_gain / averaged - 1e-3 && rated.ratio > best_ratio + kEpsilon) {
        best = rated.candidate;
        best_ratio = rated.ratio;
      }
    }
    return best;
  }

  // A numeric threshold is the largest training value that is not above the midpoint.
  Question MakeQuestion(const Candidate& candidate) const {
    const Column& column = fold_->features()[candidate.feature];
    Question question = scanner_.MakeQuestion(candidate, MidpointGoes::kLeft);
    if (!column.numeric()) return question;
    const std::span<const Row> sorted = fold_->SortedTrain(candidate.feature);
    const auto first_above = std::partition_point(sorted.begin(), sorted.end(), [&](Row row) {
      return column.codes()[row] < question.threshold;
    });
    question.threshold = column.codes()[*(first_above - 1)] + 1;
    question.highest_left = column.number(*(first_above - 1));
    return question;
  }

  // Returns the training errors of the full subtree, and keeps it only if it saves some.
  double Grow(uint32_t id, std::span<WeightedRow> rows) {
    tree_.Count(id, rows);
    const double leaf_errors = LeafErrors(tree_.class_weights(id)).errors;
    const NodeRows& node = scanner_.SetNode(rows);
    if (!WeighsAtLeast(node.weight(), 2 * kMinBranchWeight) || node.IsPure() ||
        options_->stop.stop_requested()) {
      return leaf_errors;
    }
    const std::optional<Candidate> candidate = Choose(node);
    if (!candidate) return leaf_errors;
    const Question question = MakeQuestion(*candidate);
    const uint32_t first_child = tree_.Split(id, question);
    Branches branches = tree_.Divide(id, rows);
    double errors = 0;
    for (uint32_t branch = 0; branch < question.branch_count(); ++branch) {
      errors += Grow(first_child + branch, branches.Take(branch, branches.Share(branch)));
    }
    if (errors >= leaf_errors - 1e-3) tree_.Unsplit(id);
    return errors;
  }

  // The subtree's estimated errors if it were given these rows.
  double EstimateWith(uint32_t id, std::span<WeightedRow> rows) {
    const Tree::Node node = tree_.node(id);
    if (rows.empty()) return 0;
    if (node.is_leaf()) {
      leaf_weights_.assign(fold_->class_count(), 0);
      for (const WeightedRow& row : rows) leaf_weights_[fold_->label(row.row)] += row.weight;
      return LeafErrors(leaf_weights_).Estimate();
    }
    Branches branches = tree_.Divide(id, rows);
    double errors = 0;
    for (uint32_t branch = 0; branch < node.question.branch_count(); ++branch) {
      const double share = branches.missing().empty() ? 0 : branches.Share(branch);
      errors += EstimateWith(node.first_child + branch, branches.Take(branch, share));
    }
    return errors;
  }

  // Prunes the subtree and returns its estimated errors. The rows are counted again, because a
  // subtree that was raised receives more of them than it was grown on.
  double Prune(uint32_t id, std::span<WeightedRow> rows) {
    constexpr double kSimplerBy = 0.1 + kEpsilon;
    std::ranges::fill(tree_.class_weights(id), 0);
    tree_.Count(id, rows);
    const LeafErrors leaf(tree_.class_weights(id));
    const double as_leaf = leaf.Estimate();
    Tree::Node& node = tree_.node(id);
    if (node.is_leaf() || options_->stop.stop_requested()) return as_leaf;

    Branches branches = tree_.Divide(id, rows);
    double as_subtree = 0;
    uint32_t heaviest = node.first_child;
    for (uint32_t branch = 0; branch < node.question.branch_count(); ++branch) {
      const uint32_t child = node.first_child + branch;
      const double share = tree_.node(child).share = branches.Share(branch);
      as_subtree += Prune(child, branches.Take(branch, share));
      if (share > tree_.node(heaviest).share - kEpsilon / leaf.rows) heaviest = child;
    }
    const double as_branch = EstimateWith(heaviest, rows);
    if (as_leaf < std::min(as_subtree, as_branch) + kSimplerBy) {
      node.question = {};
      return as_leaf;
    }
    if (as_branch >= as_subtree + kSimplerBy) return as_subtree;
    node.question = tree_.node(heaviest).question;
    node.first_child = tree_.node(heaviest).first_child;
    return Prune(id, rows);
  }

  const Fold* fold_ = nullptr;
  const FitOptions* options_ = nullptr;
  // Features with many values are left out of the average gain, unless there are no others.
  bool averages_all_ = false;
  SplitScanner scanner_;
  Tree tree_;
  std::vector<WeightedRow> rows_;
  std::vector<Rated> rated_;
  std::vector<Weight> leaf_weights_;
};

}  // namespace

std::unique_ptr<Learner> MakeDecisionTree() { return std::make_unique<DecisionTree>(); }

}  // namespace forewarn
