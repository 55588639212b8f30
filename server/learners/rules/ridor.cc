// Ripple-down rules (Gaines and Compton 1995). A node has a default class and a list of exception
// rules, each leading to a child node that learns from the rows its rule newly covers.
//
// Predict never learns a child that none of the test rows reaches.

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

struct RuleNode {
  const RuleNode& Follow(std::span<const Column> features, Row row) const {
    const auto holds = [&](const ValueTest& test) { return test.Holds(features, row); };
    for (const RuleNode& exception : exceptions) {
      if (std::ranges::all_of(exception.rule, holds)) return exception.Follow(features, row);
    }
    return *this;
  }

  size_t MemoryBytes() const {
    size_t bytes = sizeof(RuleNode) + BytesOf(rule) + BytesOf(scores);
    for (const RuleNode& exception : exceptions) bytes += exception.MemoryBytes();
    return bytes;
  }

  // What leads here from the parent, unless an earlier exception's rule holds too.
  std::vector<ValueTest> rule;
  std::vector<RuleNode> exceptions;
  // By class, for the rows that end here.
  std::vector<uint32_t> scores;
};

struct RuleModel : Model {
  Predictions Predict(TestRows test, const FitOptions& options) const override {
    ClassScores scores(test.rows.size(), root.scores.size());
    for (size_t i = 0; i < test.rows.size(); ++i) {
      std::ranges::copy(root.Follow(test.features, test.rows[i]).scores, scores.of(i).begin());
    }
    return scores.Publish(options, 0);
  }

  size_t MemoryBytes() const override { return root.MemoryBytes(); }

  RuleNode root;
};

class Ridor : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) override {
    return Learn(fold, options, /*only_for_test=*/false);
  }

  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    predictions = Learn(fold, options, /*only_for_test=*/true)->Predict(fold.test_rows(), options);
  }

 private:
  struct RuleList {
    uint8_t default_class = 0;
    std::vector<Rule> rules;
    // How many of the node's rows it is expected to get right.
    double score = 0;
  };

  std::unique_ptr<Model> Learn(const Fold& fold, const FitOptions& options, bool only_for_test) {
    fold_ = &fold;
    options_ = &options;
    only_for_test_ = only_for_test;
    grower_.SetFold(fold);
    WeighEqually(fold.train(), train_);
    WeighEqually(fold.test(), test_);
    auto model = std::make_unique<RuleModel>();
    model->root = LearnNode(options.seed, train_, test_);
    return model;
  }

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

  RuleNode LearnNode(uint64_t seed, std::span<WeightedRow> train, std::span<WeightedRow> test) {
    const RuleList node = Choose(seed, train);
    RuleNode learnt;
    for (size_t i = 0; i < node.rules.size(); ++i) {
      const std::span<WeightedRow> covered = train.first(node.rules[i].MoveCoveredFirst(train));
      const std::span<WeightedRow> covered_test = test.first(node.rules[i].MoveCoveredFirst(test));
      train = train.subspan(covered.size());
      test = test.subspan(covered_test.size());
      if (only_for_test_ && covered_test.empty()) continue;
      const auto defaults = std::ranges::remove_if(covered, [&](const WeightedRow& row) {
        return fold_->label(row.row) == node.default_class;
      });
      RuleNode& exception = learnt.exceptions.emplace_back(LearnNode(
          DeriveSeed(seed, kMaxClasses + i), {covered.begin(), defaults.begin()}, covered_test));
      for (const Condition& condition : node.rules[i].conditions)
        exception.rule.push_back(condition.test);
    }
    // The rules give no probabilities. The scores are the classes of the training rows that end
    // here, with enough added to keep the default ahead.
    learnt.scores = CountClasses(train);
    learnt.scores[node.default_class] += train.size() + 1;
    return learnt;
  }

  const Fold* fold_ = nullptr;
  const FitOptions* options_ = nullptr;
  RuleGrower grower_;
  bool only_for_test_ = false;
  std::vector<WeightedRow> train_;
  std::vector<WeightedRow> test_;
  std::vector<WeightedRow> uncovered_rows_;
};

}  // namespace

std::unique_ptr<Learner> MakeRidor() { return std::make_unique<Ridor>(); }

}  // namespace forewarn
