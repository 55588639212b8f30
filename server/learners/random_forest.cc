// Random forest (Breiman 2001): 100 unpruned trees whose class frequencies are averaged.
//
// No tree is stored. The test rows go down each tree as it grows, and a branch that none of them
// reaches is never grown. Every node has a seed of its own, so that changes nothing.

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>
#include <vector>

#include "server/learners/makers.h"
#include "server/learners/score_sheet.h"
#include "server/learners/split_scanner.h"
#include "server/table/random.h"

namespace forewarn {
namespace {

constexpr int kTreeCount = 100;
constexpr Weight kLeastSplitWeight = 2 * kOneRow;

class RandomForest : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    fold_ = &fold;
    deck_.resize(fold.feature_count());
    std::iota(deck_.begin(), deck_.end(), 0);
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
    // In ascending order, because ties go to the earliest feature.
    std::array<uint32_t, 32> hand;
    for (uint32_t i = 0; i < hand_size; ++i) {
      uint32_t place = 0;
      for (uint32_t j = 0; j < hand_size; ++j) place += deck_[j] < deck_[i];
      hand[place] = deck_[i];
    }
    std::optional<Candidate> best = scanner_.BestByGain({hand.data(), hand_size});
    while (!best && swaps_.size() < feature_count) {
      deal();
      best = scanner_.BestByGain({&deck_[swaps_.size() - 1], 1});
    }
    for (size_t i = swaps_.size(); i-- > 0;) std::swap(deck_[i], deck_[swaps_[i]]);
    return best;
  }

  // Gives the test rows the class frequencies of the scanner's node.
  void Vote(std::span<const WeightedRow> test) {
    const std::span<const Weight> weights = scanner_.class_weights();
    for (size_t i = 0; i < weights.size(); ++i) {
      const double frequency =
          static_cast<double>(weights[i]) / static_cast<double>(scanner_.weight());
      const uint8_t label = scanner_.label(i);
      for (const WeightedRow& row : test) {
        sheet_.of(fold_->index(row.row))[label] += frequency * InRows(row.weight);
      }
    }
  }

  void Grow(uint64_t seed, std::span<WeightedRow> train, std::span<WeightedRow> test) {
    scanner_.SetNode(*fold_, train);
    std::optional<Candidate> candidate;
    if (!scanner_.IsPure() && Reaches(scanner_.weight(), kLeastSplitWeight)) {
      candidate = Choose(Random(seed));
    }
    if (!candidate) {
      Vote(test);
      return;
    }
    const Question question = AskAtMidpoint(*fold_, *candidate, MidpointGoes::kRight);
    Branches train_branches(question, train, scratch_);
    Branches test_branches(question, test, scratch_);
    const uint32_t branch_count = question.branch_count();
    for (uint32_t branch = 0; branch < branch_count; ++branch) {
      if (train_branches.own(branch).empty()) Vote(test_branches.own(branch));
    }
    const bool spreads = !train_branches.missing().empty() || !test_branches.missing().empty();
    for (uint32_t branch = 0; branch < branch_count; ++branch) {
      if (train_branches.own(branch).empty()) continue;
      const double share = spreads ? train_branches.Share(branch) : 0;
      const std::span<WeightedRow> arrivals = test_branches.Take(branch, share);
      if (arrivals.empty()) continue;
      Grow(DeriveSeed(seed, branch), train_branches.Take(branch, share), arrivals);
    }
  }

  const Fold* fold_ = nullptr;
  SplitScanner scanner_;
  ScoreSheet sheet_;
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
