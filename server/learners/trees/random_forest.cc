// Random forest (Breiman 2001): 100 unpruned trees whose class frequencies are averaged.
//
// No tree is stored. The test rows go down each tree as it grows, and a branch that none of them
// reaches is never grown. Every node has a seed of its own, so that changes nothing.

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "absl/container/fixed_array.h"
#include "common/random.h"
#include "server/learners/class_scores.h"
#include "server/learners/makers.h"
#include "server/learners/trees/split_scanner.h"

namespace forewarn {
namespace {

constexpr int kTreeCount = 100;
constexpr auto kCriterion = SplitScanner::Criterion::kGain;
constexpr Weight kLeastSplitWeight = 2 * kOneRow;

class RandomForest : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    fold_ = &fold;
    scanner_.SetFold(fold);
    deck_.assign(fold.all_features().begin(), fold.all_features().end());
    sheet_.Reset(fold);
    WeighEqually(fold.test(), undecided_);
    next_review_.assign(fold.test().size(), kTreeCount / 2 + 1);
    for (int tree = 0; tree < kTreeCount && !undecided_.empty(); ++tree) {
      if (options.stop.stop_requested()) return;
      Random random(DeriveSeed(options.seed, tree));
      draws_.assign(fold.train().size(), 0);
      for (size_t i = 0; i < draws_.size(); ++i) ++draws_[random.Below(draws_.size())];
      WeighByDraws(fold, draws_, bootstrap_);
      Grow(random.Next(), bootstrap_, undecided_);
      if (!options.scores && tree >= kTreeCount / 2) DropDecided(tree + 1);
    }
    sheet_.Publish(options, kEpsilon, predictions);
  }

 private:
  // A row is decided once its lead exceeds the number of trees still to come.
  void DropDecided(int trees_done) {
    std::erase_if(undecided_, [&](const WeightedRow& row) {
      const uint32_t index = fold_->index(row.row);
      if (trees_done < next_review_[index]) return false;
      double first = 0;
      double second = 0;
      for (const double score : sheet_.of(index)) {
        second = std::max(second, std::min(first, score));
        first = std::max(first, score);
      }
      // Each further tree closes this gap by at most two.
      const double gap = kTreeCount - trees_done - (first - second) + 1e-3;
      next_review_[index] = trees_done + static_cast<int>(gap / 2) + 1;
      return gap < 0;
    });
  }

  // Examines log2(features) + 1 features, and then more until one gains.
  std::optional<Candidate> Choose(Random random) {
    const uint32_t feature_count = deck_.size();
    const uint32_t hand_size = std::bit_width(feature_count);
    swaps_.clear();
    const auto deal = [&] {
      const uint32_t dealt = swaps_.size();
      swaps_.push_back(dealt + random.Below(feature_count - dealt));
      std::swap(deck_[dealt], deck_[swaps_.back()]);
    };
    while (swaps_.size() < hand_size) deal();
    std::optional<Candidate> best = scanner_.Best({deck_.data(), hand_size}, kCriterion);
    while (!best && swaps_.size() < feature_count) {
      deal();
      best = scanner_.Best({&deck_[swaps_.size() - 1], 1}, kCriterion);
    }
    for (size_t i = swaps_.size(); i-- > 0;) std::swap(deck_[i], deck_[swaps_[i]]);
    return best;
  }

  void Vote(uint8_t label, double frequency, std::span<const WeightedRow> test) {
    for (const WeightedRow& row : test) {
      sheet_.of(fold_->index(row.row))[label] += frequency * InRows(row.weight);
    }
  }

  // Gives the test rows the node's class frequencies.
  void Vote(const NodeRows& node, std::span<const WeightedRow> test) {
    for (size_t i = 0; i < node.class_count(); ++i) {
      Vote(node.label(i), static_cast<double>(node.weight(i)) / static_cast<double>(node.weight()),
           test);
    }
  }

  // The training rows are ordered by class.
  void Grow(uint64_t seed, std::span<WeightedRow> train, std::span<WeightedRow> test) {
    if (fold_->label(train.front().row) == fold_->label(train.back().row)) {
      Vote(fold_->label(train.front().row), 1, test);
      return;
    }
    const NodeRows& node = scanner_.SetNode(train);
    std::optional<Candidate> candidate;
    if (!node.IsPure() && WeighsAtLeast(node.weight(), kLeastSplitWeight)) {
      candidate = Choose(Random(seed));
    }
    if (!candidate) {
      Vote(node, test);
      return;
    }
    const Question question = scanner_.Ask(*candidate, MidpointGoes::kRight);
    Branches train_branches(*fold_, question, train, scratch_);
    Branches test_branches(*fold_, question, test, scratch_);
    // Listed without a jump, since which of many branches hold rows is unpredictable.
    const uint32_t branch_count = question.branch_count();
    absl::FixedArray<uint32_t, 48> reached(branch_count);
    const bool test_spreads = !test_branches.missing().empty();
    size_t reached_count = 0;
    size_t stranded = 0;
    for (uint32_t branch = 0; branch < branch_count; ++branch) {
      const bool grown = !train_branches.own(branch).empty();
      reached[reached_count] = branch;
      reached_count += grown & (test_spreads | !test_branches.own(branch).empty());
      stranded += test_branches.own(branch).size() * !grown;
    }
    for (uint32_t branch = 0; stranded > 0; ++branch) {
      if (test_branches.own(branch).size() * train_branches.own(branch).empty() == 0) continue;
      Vote(node, test_branches.own(branch));
      stranded -= test_branches.own(branch).size();
    }
    const bool spreads = test_spreads || !train_branches.missing().empty();
    for (const uint32_t branch : std::span(reached).first(reached_count)) {
      const double share = spreads ? train_branches.Share(branch) : 0;
      const std::span<WeightedRow> arrivals = test_branches.Take(branch, share);
      if (arrivals.empty()) continue;
      Grow(DeriveSeed(seed, branch), train_branches.Take(branch, share), arrivals);
    }
  }

  const Fold* fold_ = nullptr;
  SplitScanner scanner_;
  ClassScores sheet_;
  // All features, in order between nodes.
  std::vector<uint32_t> deck_;
  std::vector<uint32_t> swaps_;
  std::vector<uint32_t> draws_;
  std::vector<WeightedRow> bootstrap_;
  std::vector<WeightedRow> undecided_;
  // By test row, how many trees it takes before the row can be decided.
  std::vector<int> next_review_;
  std::vector<WeightedRow> scratch_;
};

}  // namespace

std::unique_ptr<Learner> MakeRandomForest() { return std::make_unique<RandomForest>(); }

}  // namespace forewarn
