// Compares the decision table's batched counts and Ridor's bounded, lazy search with plain
// versions.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gtest/gtest.h"
#include "server/learners/class_scores.h"
#include "server/learners/discretiser.h"
#include "server/learners/rules/rule_grower.h"
#include "tests/support/random_table.h"

namespace forewarn {
namespace {

using RuleScores = std::vector<double>;
using Subset = std::vector<uint32_t>;
using RuleRows = std::vector<WeightedRow>;

class PlainTable {
 public:
  explicit PlainTable(const Fold& fold) : fold_(fold), bins_(fold.feature_count()) {
    std::vector<Row> rows(fold.train().size() + fold.test().size());
    std::iota(rows.begin(), rows.end(), 0);
    Discretiser discretiser(Discretiser::CutCost::kDistinctValues);
    for (const uint32_t feature : fold.all_features()) {
      discretiser.Fit(fold, feature).Apply(fold.features(), rows, bins_[feature]);
    }
  }

  // The classes of the other training rows in the row's cell, or else of all the others.
  RuleScores Look(const Subset& subset, Row row) const {
    RuleScores counts(fold_.class_count());
    for (const Row other : fold_.train()) {
      const auto agrees = [&](uint32_t feature) {
        return bins_[feature][other] == bins_[feature][row];
      };
      counts[fold_.label(other)] += other != row && std::ranges::all_of(subset, agrees);
    }
    return std::ranges::max(counts) > 0 ? counts : Look({}, row);
  }

  Subset Search() const {
    std::pair<int, Subset> best = {Merit({}), {}};
    std::vector<std::pair<int, Subset>> open = {best};
    for (int stale = 1; stale <= 5 && !open.empty(); ++stale) {
      const Subset parent = open.front().second;
      open.erase(open.begin());
      for (const uint32_t feature : fold_.all_features()) {
        if (std::ranges::count(parent, feature) > 0) continue;
        Subset child = parent;
        child.push_back(feature);
        open.emplace_back(Merit(child), child);
        if (open.back().first > best.first) {
          best = open.back();
          stale = 0;
        }
      }
      std::ranges::stable_sort(open, std::greater(), &std::pair<int, Subset>::first);
      open.resize(std::min<size_t>(open.size(), 5));
    }
    return best.second;
  }

 private:
  int Merit(const Subset& subset) const {
    return std::ranges::count_if(
        fold_.train(), [&](Row row) { return Majority(Look(subset, row)) == fold_.label(row); });
  }

  const Fold& fold_;
  std::vector<std::vector<uint32_t>> bins_;
};

TEST(PlainRulesTest, DecisionTable) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const Halves halves(RandomSamples(seed, 240));
    const PlainTable table(halves.fold);
    const Subset subset = table.Search();
    std::vector<RuleScores> scores;
    scores.reserve(halves.split.test.size());
    for (const Row row : halves.split.test) scores.push_back(table.Look(subset, row));
    ExpectScores(halves.Predict("decision_table"), scores);
  }
}

// How many rows meet a condition, and how many of those are exceptions.
struct Coverage {
  Coverage(const Fold& fold, const RuleRows& rows, const Condition& condition) {
    for (const WeightedRow& row : rows) {
      count += condition.Holds(row.row);
      exceptions += condition.Holds(row.row) && fold.label(row.row) != 0;
    }
  }

  double count = 0;
  double exceptions = 0;
};

// A condition's gain, with class 0 as the default. Without a condition, the best gain of any.
double PlainGain(const Fold& fold, const RuleRows& rows, const Condition* chosen) {
  const double accuracy =
      std::ranges::count_if(rows, [&](WeightedRow row) { return fold.label(row.row) != 0; }) /
      static_cast<double>(rows.size());
  const auto gain = [&](const Coverage& covered) {
    return covered.exceptions == 0
               ? 0
               : covered.exceptions * std::log2(covered.exceptions / covered.count / accuracy);
  };
  if (chosen != nullptr) return gain({fold, rows, *chosen});
  const double min_side = std::clamp(0.05 * static_cast<double>(rows.size()) - kNoise, 2.0, 25.0);
  double best = 0;
  for (const Column& column : fold.features()) {
    const Codes codes = {column.codes().data()};
    std::vector<double> value_gains;
    for (uint32_t code = 0; code < column.cardinality(); ++code) {
      const Coverage left(fold, rows, {codes, column.numeric() ? 0 : code, code + 1});
      const Coverage right(fold, rows, {codes, code + 1, kMissing});
      if (!column.numeric() && left.count >= 2) value_gains.push_back(gain(left));
      if (column.numeric() && std::min(left.count, right.count) >= min_side) {
        best = std::max({best, gain(left), gain(right)});
      }
    }
    if (value_gains.size() >= 2) best = std::max(best, std::ranges::max(value_gains));
  }
  return best;
}

TEST(PlainRulesTest, EachConditionHasTheMostGain) {
  ForEachInstructionSet([] {
    for (int seed = 0; seed < 24; ++seed) {
      const Halves halves(RandomSamples(seed, 500));
      RuleRows rows;
      WeighByClass(halves.fold, rows);
      RuleGrower grower;
      grower.SetFold(halves.fold);
      RuleRows reordered = rows;
      for (const Condition& condition : grower.Grow(reordered, 0).conditions) {
        ASSERT_NEAR(PlainGain(halves.fold, rows, &condition), PlainGain(halves.fold, rows, nullptr),
                    1e-6)
            << "seed " << seed;
        std::erase_if(rows, [&](WeightedRow row) { return !condition.Holds(row.row); });
      }
      EXPECT_LE(PlainGain(halves.fold, rows, nullptr), kEpsilon) << "seed " << seed;
    }
  });
}

// Learns every default class to the end, and every child whether or not a test row needs it.
struct PlainRidor {
  PlainRidor(const Fold& fold, RuleGrower& grower, uint64_t seed, RuleRows rows) {
    RuleScores sizes(fold.class_count());
    for (const WeightedRow& row : rows) ++sizes[fold.label(row.row)];
    default_class = Majority(sizes);
    double best = sizes[default_class];
    const bool branches = std::ranges::count_if(sizes, [](double size) { return size >= 3; }) >= 2;
    for (uint32_t label = 0; branches && label < sizes.size(); ++label) {
      if (sizes[label] < 3) continue;
      const auto is_default = [&](WeightedRow row) { return fold.label(row.row) == label; };
      Random random(DeriveSeed(seed, label));
      RuleRows uncovered = rows;
      std::vector<Rule> trial;
      double score = 0;
      while (std::ssize(uncovered) - std::ranges::count_if(uncovered, is_default) >= 3) {
        const Rule rule = grower.Learn(uncovered, label, random);
        if (rule.conditions.empty() || rule.accuracy < 0.5) break;
        score += rule.accuracy * static_cast<double>(TakeCovered(rule, uncovered).size());
        trial.push_back(rule);
      }
      score += static_cast<double>(std::ranges::count_if(uncovered, is_default));
      if (score <= best + kEpsilon * static_cast<double>(rows.size())) continue;
      best = score;
      default_class = label;
      rules = trial;
    }
    for (const Rule& rule : rules) {
      RuleRows covered = TakeCovered(rule, rows);
      std::erase_if(covered, [&](WeightedRow row) { return fold.label(row.row) == default_class; });
      children.emplace_back(fold, grower, DeriveSeed(seed, kMaxClasses + children.size()), covered);
    }
  }

  static RuleRows TakeCovered(const Rule& rule, RuleRows& rows) {
    const auto end = rows.begin() + rule.MoveCoveredFirst(rows);
    RuleRows covered(rows.begin(), end);
    rows.erase(rows.begin(), end);
    return covered;
  }

  uint8_t Classify(Row row) const {
    for (size_t i = 0; i < rules.size(); ++i) {
      const auto holds = [=](const Condition& condition) { return condition.Holds(row); };
      if (std::ranges::all_of(rules[i].conditions, holds)) return children[i].Classify(row);
    }
    return default_class;
  }

  uint8_t default_class;
  std::vector<Rule> rules;
  std::vector<PlainRidor> children;
};

TEST(PlainRulesTest, Ridor) {
  for (int seed = 0; seed < 24; ++seed) {
    const Halves halves(RandomSamples(seed, 400));
    RuleRows rows;
    WeighEqually(halves.split.train, rows);
    RuleGrower grower;
    grower.SetFold(halves.fold);
    const PlainRidor ridor(halves.fold, grower, seed, rows);
    std::vector<uint8_t> expected;
    expected.reserve(halves.split.test.size());
    for (const Row row : halves.split.test) expected.push_back(ridor.Classify(row));
    EXPECT_EQ(halves.Predict("ridor", false, seed).classes, expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace forewarn
