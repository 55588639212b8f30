// Ripple-down rules (Gaines and Compton 1995). A node has a default class and a list of exception
// rules, each leading to a child node that learns from the rows its rule newly covers.
//
// No model is stored: the test rows follow the rules as they are chosen, and a child that none of
// them reaches is never learnt.

#include <algorithm>
#include <optional>
#include <vector>

#include "server/learners/class_scores.h"
#include "server/learners/makers.h"
#include "server/learners/rules/rule_grower.h"

namespace forewarn {
namespace {

// Pruning sets a third of the rows aside, so a class or a rule needs at least three.
constexpr uint32_t kMinRows = 3;

class Ridor : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    fold_ = &fold;
    options_ = &options;
    grower_.SetFold(fold);
    scores_.Reset(fold);
    WeighEqually(fold.train(), train_);
    WeighEqually(fold.test(), test_);
    LearnNode(options.seed, train_, test_);
    scores_.Publish(options, 0, predictions);
  }

 private:
  struct RuleList {
    uint8_t default_class = 0;
    std::vector<Rule> rules;
    // How many of the node's rows it is expected to get right.
    double score = 0;
  };

  std::vector<uint32_t> CountClasses(std::span<const WeightedRow> rows) const {
    std::vector<uint32_t> sizes(fold_->class_count());
    for (const WeightedRow& row : rows) ++sizes[fold_->label(row.row)];
    return sizes;
  }

  // Learns the exceptions to one class. Gives up once the score cannot exceed `to_beat`.
  std::optional<RuleList> LearnExceptions(uint8_t default_class, std::span<const WeightedRow> rows,
                                          double to_beat, Random random) {
    RuleList list;
    list.default_class = default_class;
    uncovered_rows_.assign(rows.begin(), rows.end());
    std::span<WeightedRow> uncovered = uncovered_rows_;
    size_t defaults = 0;
    while (true) {
      if (list.score + static_cast<double>(uncovered.size()) <= to_beat) return std::nullopt;
      defaults = std::ranges::count(uncovered, default_class, [this](const WeightedRow& row) {
        return fold_->label(row.row);
      });
      if (uncovered.size() - defaults < kMinRows || options_->stop.stop_requested()) break;
      Rule rule = grower_.Learn(uncovered, default_class, random);
      if (rule.conditions.empty() || rule.accuracy < 0.5) break;
      const size_t covered = rule.MoveCoveredFirst(uncovered);
      uncovered = uncovered.subspan(covered);
      list.score += rule.accuracy * static_cast<double>(covered);
      list.rules.push_back(std::move(rule));
    }
    list.score += static_cast<double>(defaults);
    if (list.score <= to_beat) return std::nullopt;
    return list;
  }

  // The best default class with its rules, or else the majority with none.
  RuleList Choose(uint64_t seed, std::span<const WeightedRow> rows) {
    const std::vector<uint32_t> sizes = CountClasses(rows);
    RuleList best = {Majority(sizes), {}, static_cast<double>(std::ranges::max(sizes))};
    if (std::ranges::count_if(sizes, [](uint32_t size) { return size >= kMinRows; }) < 2) {
      return best;
    }
    for (uint32_t label = 0; label < sizes.size(); ++label) {
      if (sizes[label] < kMinRows) continue;
      const double to_beat = best.score + kEpsilon * static_cast<double>(rows.size());
      std::optional<RuleList> list =
          LearnExceptions(label, rows, to_beat, Random(DeriveSeed(seed, label)));
      if (list) best = *std::move(list);
    }
    return best;
  }

  void LearnNode(uint64_t seed, std::span<WeightedRow> train, std::span<WeightedRow> test) {
    const RuleList node = Choose(seed, train);
    for (size_t i = 0; i < node.rules.size(); ++i) {
      const std::span<WeightedRow> covered = train.first(node.rules[i].MoveCoveredFirst(train));
      const std::span<WeightedRow> covered_test = test.first(node.rules[i].MoveCoveredFirst(test));
      train = train.subspan(covered.size());
      test = test.subspan(covered_test.size());
      if (covered_test.empty()) continue;
      const auto defaults = std::ranges::remove_if(covered, [&](const WeightedRow& row) {
        return fold_->label(row.row) == node.default_class;
      });
      LearnNode(DeriveSeed(seed, kMaxClasses + i), {covered.begin(), defaults.begin()},
                covered_test);
    }
    // The rules give no probabilities. The scores are the classes of the training rows that end
    // here, with enough added to keep the default ahead.
    std::vector<uint32_t> scores = CountClasses(train);
    scores[node.default_class] += train.size() + 1;
    for (const WeightedRow& row : test) {
      std::ranges::copy(scores, scores_.of(fold_->index(row.row)).begin());
    }
  }

  const Fold* fold_ = nullptr;
  const FitOptions* options_ = nullptr;
  RuleGrower grower_;
  ClassScores scores_;
  std::vector<WeightedRow> train_;
  std::vector<WeightedRow> test_;
  std::vector<WeightedRow> uncovered_rows_;
};

}  // namespace

std::unique_ptr<Learner> MakeRidor() { return std::make_unique<Ridor>(); }

}  // namespace forewarn
