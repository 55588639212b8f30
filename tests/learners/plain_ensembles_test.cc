// The forest and bagging skip branches and trees that cannot change an answer. Here every tree is
// grown in full and stored, and each test row walks it alone.

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "common/random.h"
#include "gtest/gtest.h"
#include "server/learners/class_scores.h"
#include "server/learners/trees/forest_plan.h"
#include "server/learners/trees/split_scanner.h"
#include "tests/support/random_table.h"

namespace forewarn {
namespace {

using Rows = std::vector<WeightedRow>;
using Scores = std::vector<double>;
constexpr auto kGain = SplitScanner::Criterion::kGain;

struct PlainNode {
  // kMissing if the row has no value.
  uint32_t BranchOf(Row row) const {
    const uint32_t code = question.column->codes()[row];
    return code != kMissing && question.column->numeric() ? code >= question.threshold : code;
  }

  Rows Select(const Rows& rows, uint32_t branch, Rounding rounding) const {
    Rows selected;
    for (WeightedRow row : rows) {
      if (BranchOf(row.row) == kMissing) {
        row.weight = rounding.Part(row, children[branch].range);
      } else if (BranchOf(row.row) != branch) {
        continue;
      }
      if (row.weight > 0) selected.push_back(row);
    }
    return selected;
  }

  void Split(const Question& asked, const Rows& rows, uint64_t node_seed) {
    question = asked;
    seed = node_seed;
    children.resize(question.branch_count());
    double known = 0;
    for (const WeightedRow& row : rows) {
      if (BranchOf(row.row) == kMissing) continue;
      children[BranchOf(row.row)].share += row.weight;
      known += row.weight;
    }
    double before = 0;
    for (PlainNode& child : children) {
      child.range.begin = static_cast<uint64_t>(before / known * 0x1p32);
      before += child.share;
      child.range.end = static_cast<uint64_t>(before / known * 0x1p32);
      child.share /= known;
    }
  }

  void Count(const Fold& fold, const Rows& rows) {
    counts.resize(fold.class_count());
    for (const WeightedRow& row : rows) counts[fold.label(row.row)] += row.weight;
  }

  // The forest rounds a test row's weight, and bagging does not.
  void AddScores(Row row, double weight, bool rounded, const PlainNode& parent,
                 Scores& scores) const {
    for (uint32_t branch = 0; branch < children.size(); ++branch) {
      double part =
          weight * (BranchOf(row) == kMissing ? children[branch].share : BranchOf(row) == branch);
      if (rounded) {
        const Rows whole = {{row, static_cast<uint32_t>(weight * kOneRow)}};
        part = InRows(TotalWeight(Select(whole, branch, Rounding::ForTesting(seed))));
      }
      if (part > 0) children[branch].AddScores(row, part, rounded, *this, scores);
    }
    if (!children.empty()) return;
    const std::vector<Weight>& source = TotalWeight(counts) > 0 ? counts : parent.counts;
    for (size_t label = 0; label < scores.size(); ++label) {
      scores[label] += weight * InRows(source[label]) / InRows(TotalWeight(source));
    }
  }

  Question question;
  std::vector<PlainNode> children;
  std::vector<Weight> counts;
  double share = 0;
  ShareRange range;
  uint64_t seed = 0;
};

class PlainGrower {
 public:
  explicit PlainGrower(const Fold& fold)
      : fold_(fold), parts_per_draw_(ForestPlan(fold).parts_per_draw) {
    scanner_.SetFold(fold);
  }

  PlainNode RandomTree(Random random) {
    PlainNode root;
    Rows rows = Weigh(Draw(random));
    for (WeightedRow& row : rows) row.weight *= parts_per_draw_;
    GrowRandom(root, rows, random.Next());
    return root;
  }

  PlainNode PrunedTree(Random random) {
    std::vector<Row> bag = Draw(random);
    std::ranges::stable_sort(bag, {}, [this](Row row) { return fold_.label(row); });
    std::vector<Row> growing;
    std::vector<Row> pruning;
    for (size_t i = 0; i < bag.size(); ++i) (i % 3 == 0 ? pruning : growing).push_back(bag[i]);
    PlainNode root;
    GrowFull(root, Weigh(growing), random.Next());
    Prune(root, Weigh(pruning), 0);
    return root;
  }

 private:
  std::vector<Row> Draw(Random& random) const {
    std::vector<Row> draws(fold_.train().size());
    for (Row& row : draws) row = fold_.train()[random.Below(draws.size())];
    return draws;
  }

  Rows Weigh(const std::vector<Row>& draws) const {
    std::map<std::pair<int, Row>, uint32_t> weights;
    for (const Row row : draws) weights[{fold_.label(row), row}] += kOneRow;
    Rows rows;
    for (const auto& [key, weight] : weights) rows.push_back({key.second, weight});
    return rows;
  }

  void GrowRandom(PlainNode& node, const Rows& rows, uint64_t seed) {
    node.Count(fold_, rows);
    if (scanner_.SetNode(rows).IsPure() ||
        !WeighsAtLeast(TotalWeight(rows), 2 * kOneRow * parts_per_draw_))
      return;
    std::vector<uint32_t> deck(fold_.all_features().begin(), fold_.all_features().end());
    Random random(seed);
    for (size_t i = 0; i < deck.size(); ++i)
      std::swap(deck[i], deck[i + random.Below(deck.size() - i)]);
    std::optional<Candidate> best;
    for (size_t count = std::bit_width(deck.size()); !best && count <= deck.size(); ++count) {
      best = scanner_.Best(std::span(deck).first(count), kGain);
    }
    if (!best) return;
    node.Split(scanner_.MakeQuestion(*best, MidpointGoes::kRight), rows, seed);
    for (uint32_t branch = 0; branch < node.children.size(); ++branch) {
      GrowRandom(node.children[branch], node.Select(rows, branch, Rounding::ForGrowing(seed)),
                 DeriveSeed(seed, branch));
    }
  }

  void GrowFull(PlainNode& node, const Rows& rows, uint64_t seed) {
    node.Count(fold_, rows);
    if (scanner_.SetNode(rows).IsPure() || !WeighsAtLeast(TotalWeight(rows), 4 * kOneRow)) return;
    const std::optional<Candidate> best = scanner_.Best(fold_.all_features(), kGain);
    if (!best) return;
    node.Split(scanner_.MakeQuestion(*best, MidpointGoes::kRight), rows, seed);
    const auto is_big = [&](const PlainNode& child) {
      return child.share * InRows(TotalWeight(rows)) > 2 - kEpsilon;
    };
    if (std::ranges::count_if(node.children, is_big) < 2) node.children.clear();
    for (uint32_t branch = 0; branch < node.children.size(); ++branch) {
      GrowFull(node.children[branch], node.Select(rows, branch, Rounding::ForGrowing(seed)),
               DeriveSeed(seed, branch));
    }
  }

  Weight Prune(PlainNode& node, const Rows& rows, uint8_t majority) {
    if (TotalWeight(node.counts) > 0) majority = Majority(node.counts);
    node.Count(fold_, rows);
    Weight as_leaf = 0;
    for (const WeightedRow& row : rows)
      as_leaf += fold_.label(row.row) == majority ? 0 : row.weight;
    Weight as_subtree = 0;
    for (uint32_t branch = 0; branch < node.children.size(); ++branch) {
      as_subtree += Prune(node.children[branch],
                          node.Select(rows, branch, Rounding::ForPruning(node.seed)), majority);
    }
    if (WeighsAtLeast(as_subtree, as_leaf)) node.children.clear();
    return node.children.empty() ? as_leaf : as_subtree;
  }

  const Fold& fold_;
  uint32_t parts_per_draw_;
  SplitScanner scanner_;
};

void ExpectEnsemble(bool forest) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Halves halves(WithMissingValues(RandomSamples(seed, 200), seed % 5 == 1 ? 0.6 : 0));
    PlainGrower grower(halves.fold);
    std::vector<Scores> scores(halves.split.test.size(), Scores(halves.table.class_count()));
    const int tree_count = forest ? ForestPlan(halves.fold).tree_count : 10;
    for (int tree = 0; tree < tree_count; ++tree) {
      const Random random(DeriveSeed(seed, tree));
      const PlainNode root = forest ? grower.RandomTree(random) : grower.PrunedTree(random);
      for (size_t i = 0; i < scores.size(); ++i)
        root.AddScores(halves.split.test[i], 1, /*rounded=*/forest, root, scores[i]);
    }
    ExpectScores(halves.Predict(forest ? "random_forest" : "bagging", true, seed), scores);
  }
}

TEST(PlainEnsemblesTest, RandomForest) { ExpectEnsemble(/*forest=*/true); }

TEST(PlainEnsemblesTest, Bagging) { ExpectEnsemble(/*forest=*/false); }

TEST(RoundingTest, LosesNoWeightAndIsRightOnAverage) {
  constexpr int kNodeCount = 4000;
  constexpr uint64_t kEnd = uint64_t{1} << 32;
  constexpr WeightedRow kRow = {5, 3 * kOneRow};
  for (const auto make : {Rounding::ForGrowing, Rounding::ForPruning, Rounding::ForTesting}) {
    Weight left_total = 0;
    for (int node = 0; node < kNodeCount; ++node) {
      const Rounding rounding = make(DeriveSeed(0, node));
      const uint32_t left = rounding.Part(kRow, {0, kEnd / 10});
      ASSERT_EQ(left + rounding.Part(kRow, {kEnd / 10, kEnd}), kRow.weight);
      left_total += left;
    }
    EXPECT_NEAR(InRows(left_total) / kNodeCount, 0.3, 0.02);
  }
}

TEST(ForestPlanTest, FollowsTheShareOfMissingValues) {
  // Each of two features lacks this many of every ten training values.
  const auto plan_without = [](int first, int second) {
    Samples samples = {std::vector<v1::Feature>(2), std::vector<v1::Sample>(40)};
    for (v1::Feature& feature : samples.features) feature.set_type(v1::FEATURE_TYPE_NUMERIC);
    for (int row = 0; row < 40; ++row) {
      samples.samples[row].set_label("good");
      for (const int missing : {first, second}) {
        samples.samples[row].add_numbers(row / 2 % 10 < missing ? std::nan("") : row);
      }
    }
    const ForestPlan plan(Halves(samples).fold);
    return std::pair<int, int>(plan.tree_count, plan.parts_per_draw);
  };
  EXPECT_EQ(plan_without(0, 0), std::pair(100, 1));
  EXPECT_EQ(plan_without(0, 10), std::pair(100, 1));
  EXPECT_EQ(plan_without(2, 2), std::pair(80, 2));
  EXPECT_EQ(plan_without(9, 9), std::pair(50, 1));
}

}  // namespace
}  // namespace forewarn
