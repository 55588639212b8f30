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

  Rows Select(const Rows& rows, uint32_t branch) const {
    Rows selected;
    for (WeightedRow row : rows) {
      if (BranchOf(row.row) == kMissing) {
        row.weight = std::lrint(row.weight * children[branch].share);
      } else if (BranchOf(row.row) != branch) {
        continue;
      }
      if (row.weight > 0) selected.push_back(row);
    }
    return selected;
  }

  void Split(const Question& asked, const Rows& rows) {
    question = asked;
    children.resize(question.branch_count());
    double known = 0;
    for (const WeightedRow& row : rows) {
      if (BranchOf(row.row) == kMissing) continue;
      children[BranchOf(row.row)].share += row.weight;
      known += row.weight;
    }
    for (PlainNode& child : children) child.share /= known;
  }

  void Count(const Fold& fold, const Rows& rows) {
    counts.resize(fold.class_count());
    for (const WeightedRow& row : rows) counts[fold.label(row.row)] += row.weight;
  }

  void AddScores(Row row, double weight, const PlainNode& parent, Scores& scores) const {
    for (uint32_t branch = 0; branch < children.size(); ++branch) {
      const double part =
          BranchOf(row) == kMissing ? children[branch].share : BranchOf(row) == branch;
      if (part > 0) children[branch].AddScores(row, weight * part, *this, scores);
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
};

class PlainGrower {
 public:
  explicit PlainGrower(const Fold& fold) : fold_(fold) { scanner_.SetFold(fold); }

  PlainNode RandomTree(Random random) {
    PlainNode root;
    const Rows rows = Weigh(Draw(random));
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
    GrowFull(root, Weigh(growing));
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
    if (scanner_.SetNode(rows).IsPure() || !WeighsAtLeast(TotalWeight(rows), 2 * kOneRow)) return;
    std::vector<uint32_t> deck(fold_.all_features().begin(), fold_.all_features().end());
    Random random(seed);
    for (size_t i = 0; i < deck.size(); ++i)
      std::swap(deck[i], deck[i + random.Below(deck.size() - i)]);
    std::optional<Candidate> best;
    for (size_t count = std::bit_width(deck.size()); !best && count <= deck.size(); ++count) {
      best = scanner_.Best(std::span(deck).first(count), kGain);
    }
    if (!best) return;
    node.Split(scanner_.MakeQuestion(*best, MidpointGoes::kRight), rows);
    for (uint32_t branch = 0; branch < node.children.size(); ++branch) {
      GrowRandom(node.children[branch], node.Select(rows, branch), DeriveSeed(seed, branch));
    }
  }

  void GrowFull(PlainNode& node, const Rows& rows) {
    node.Count(fold_, rows);
    if (scanner_.SetNode(rows).IsPure() || !WeighsAtLeast(TotalWeight(rows), 4 * kOneRow)) return;
    const std::optional<Candidate> best = scanner_.Best(fold_.all_features(), kGain);
    if (!best) return;
    node.Split(scanner_.MakeQuestion(*best, MidpointGoes::kRight), rows);
    const auto is_big = [&](const PlainNode& child) {
      return child.share * InRows(TotalWeight(rows)) > 2 - kEpsilon;
    };
    if (std::ranges::count_if(node.children, is_big) < 2) node.children.clear();
    for (uint32_t branch = 0; branch < node.children.size(); ++branch) {
      GrowFull(node.children[branch], node.Select(rows, branch));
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
      as_subtree += Prune(node.children[branch], node.Select(rows, branch), majority);
    }
    if (WeighsAtLeast(as_subtree, as_leaf)) node.children.clear();
    return node.children.empty() ? as_leaf : as_subtree;
  }

  const Fold& fold_;
  SplitScanner scanner_;
};

void ExpectEnsemble(const char* learner, int tree_count, PlainNode (PlainGrower::*grow)(Random)) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Halves halves(RandomSamples(seed, 200));
    PlainGrower grower(halves.fold);
    std::vector<Scores> scores(halves.split.test.size(), Scores(halves.table.class_count()));
    for (int tree = 0; tree < tree_count; ++tree) {
      const PlainNode root = (grower.*grow)(Random(DeriveSeed(seed, tree)));
      for (size_t i = 0; i < scores.size(); ++i)
        root.AddScores(halves.split.test[i], 1, root, scores[i]);
    }
    ExpectScores(halves.Predict(learner, true, seed), scores);
  }
}

TEST(PlainEnsemblesTest, RandomForest) {
  ExpectEnsemble("random_forest", 100, &PlainGrower::RandomTree);
}

TEST(PlainEnsemblesTest, Bagging) { ExpectEnsemble("bagging", 10, &PlainGrower::PrunedTree); }

}  // namespace
}  // namespace forewarn
