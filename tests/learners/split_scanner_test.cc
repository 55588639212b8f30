// Compares the search by histograms and bounds with trying every split.

#include "server/learners/trees/split_scanner.h"

#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "common/random.h"
#include "gtest/gtest.h"
#include "tests/support/random_table.h"

namespace forewarn {
namespace {

using Criterion = SplitScanner::Criterion;
using Counts = std::map<int, double>;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

double Total(const Counts& counts) {
  double total = 0;
  for (const auto& [label, weight] : counts) total += weight;
  return total;
}

double Entropy(const Counts& counts) {
  const double total = Total(counts);
  double entropy = 0;
  for (const auto& [label, weight] : counts) entropy -= weight * std::log2(weight / total);
  return entropy;
}

struct PlainSplitNode {
  struct Score {
    double known = 0;
    double all = 0;
  };

  Score Rate(uint32_t feature, uint32_t threshold) const {
    const Column& column = fold.features()[feature];
    std::map<uint32_t, Counts> branches;
    Counts missing;
    for (const WeightedRow& row : rows) {
      const uint32_t code = column.codes()[row.row];
      const uint32_t value = criterion == Criterion::kStump ? code == threshold : code;
      Counts& counts =
          code == kMissing ? missing : branches[column.numeric() ? code < threshold : value];
      counts[fold.label(row.row)] += InRows(row.weight);
    }
    const double known_weight = InRows(TotalWeight(rows)) - Total(missing);
    Score score = {0, criterion == Criterion::kStump ? Entropy(missing) : 0};
    for (auto& [branch, counts] : branches) {
      score.known += Entropy(counts);
      if (criterion == Criterion::kGain) {
        const double share = Total(counts) / known_weight;
        for (const auto& [label, weight] : missing) counts[label] += share * weight;
      }
      score.all += Entropy(counts);
    }
    return score;
  }

  // A feature's split is chosen on the rows that have a value.
  double LeastEntropy(uint32_t feature) const {
    const Column& column = fold.features()[feature];
    std::set<uint32_t> thresholds;
    for (const WeightedRow& row : rows) thresholds.insert(column.codes()[row.row]);
    thresholds.erase(kMissing);
    if (column.numeric() && !thresholds.empty()) thresholds.erase(thresholds.begin());
    Score best = {kInfinity, kInfinity};
    for (const uint32_t threshold : thresholds) {
      const Score score = Rate(feature, threshold);
      if (score.known < best.known - kNoise * InRows(TotalWeight(rows))) best = score;
      if (!column.numeric() && criterion == Criterion::kGain) break;
    }
    return best.all;
  }

  const Fold& fold;
  std::vector<WeightedRow> rows;
  Criterion criterion;
};

// Whole weights as in a bootstrap, or fractions as below a split on missing values.
std::vector<WeightedRow> DrawRows(const Fold& fold, uint32_t count, bool whole, Random& random) {
  std::vector<WeightedRow> rows;
  for (const uint32_t index : fold.class_order()) {
    if (random.Below(fold.train().size()) >= count) continue;
    const uint32_t weight = whole ? (1 + random.Below(2)) * kOneRow : 1 + random.Below(2 * kOneRow);
    rows.push_back({fold.train()[index], weight});
  }
  return rows;
}

void ExpectBestSplit(const PlainSplitNode& node, SplitScanner& scanner) {
  if (scanner.SetNode(node.rows).IsPure()) return;
  const std::optional<Candidate> best = scanner.Best(node.fold.all_features(), node.criterion);
  double least = kInfinity;
  for (const uint32_t feature : node.fold.all_features())
    least = std::min(least, node.LeastEntropy(feature));
  if (best) {
    const Question question = scanner.MakeQuestion(*best, MidpointGoes::kLeft);
    EXPECT_NEAR(
        node.Rate(best->feature, question.column->numeric() ? question.threshold : best->threshold)
            .all,
        least, 1e-4);
  } else if (node.criterion == Criterion::kGain) {
    Counts counts;
    for (const WeightedRow& row : node.rows) counts[node.fold.label(row.row)] += InRows(row.weight);
    EXPECT_GT(least, Entropy(counts) - 2 * kEpsilon * Total(counts));
  } else {
    EXPECT_EQ(least, kInfinity);
  }
}

TEST(SplitScannerTest, FindsTheLeastEntropy) {
  ForEachInstructionSet([] {
    for (int seed = 0; seed < 24; ++seed) {
      const Halves halves(WithMissingValues(RandomSamples(seed, 440), seed % 5 == 1 ? 0.6 : 0));
      SplitScanner scanner;
      scanner.SetFold(halves.fold);
      Random random(seed);
      for (const uint32_t count : {2, 3, 5, 9, 16, 30, 48, 90, 220}) {
        SCOPED_TRACE(testing::Message() << "seed " << seed << ", about " << count << " rows");
        const Criterion criterion = random.Below(3) == 0 ? Criterion::kStump : Criterion::kGain;
        ExpectBestSplit(
            {halves.fold, DrawRows(halves.fold, count, random.Below(2), random), criterion},
            scanner);
      }
    }
  });
}

TEST(SplitScannerTest, TiesGoToTheEarliestFeatureAndTheLowestCut) {
  for (const int copies : {1, 40}) {
    Samples samples = {std::vector<v1::Feature>(2), std::vector<v1::Sample>(8 * copies)};
    for (v1::Feature& feature : samples.features) feature.set_type(v1::FEATURE_TYPE_NUMERIC);
    for (int row = 0; row < 8 * copies; ++row) {
      const int quarter = row / (2 * copies);
      samples.samples[row].set_label(quarter % 3 == 0 ? "outer" : "inner");
      samples.samples[row].add_numbers(row);
      samples.samples[row].add_numbers(row);
    }
    const Halves halves(samples);
    std::vector<WeightedRow> rows;
    WeighByClass(halves.fold, rows);
    SplitScanner scanner;
    scanner.SetFold(halves.fold);
    scanner.SetNode(rows);
    const std::vector<uint32_t> features = {1, 0};
    const Candidate best = scanner.Best(features, Criterion::kGain).value();
    EXPECT_EQ(best.feature, 0);
    EXPECT_EQ(scanner.MakeQuestion(best, MidpointGoes::kLeft).threshold, 2 * copies);
    EXPECT_EQ(scanner.MakeQuestion(best, MidpointGoes::kRight).threshold, 2 * copies - 1);
  }
}

}  // namespace
}  // namespace forewarn
