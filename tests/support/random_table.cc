#include "tests/support/random_table.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>

#include "common/random.h"
#include "gtest/gtest.h"

namespace forewarn {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

enum Kind : uint8_t { kContinuous, kCoarse, kSparse, kFewValues, kManyValues, kKindCount };

void AddValue(Kind kind, double level, bool missing, v1::Sample& sample) {
  if (kind >= kFewValues) {
    const int value = static_cast<int>(level * (kind == kFewValues ? 1 : 22));
    sample.add_categories(missing ? "" : std::to_string(value));
    return;
  }
  if (kind == kCoarse) level = std::floor(level * 5);
  if (kind == kSparse) level = std::max(level - 2, 0.0);
  sample.add_numbers(missing ? kNan : level);
}

}  // namespace

Table Samples::ToTable() const {
  Table table(features);
  table.Append(samples);
  return table;
}

Samples RandomSamples(uint64_t seed, int count) {
  Random random(seed);
  Samples result = {std::vector<v1::Feature>(1 + random.Below(10)), std::vector<v1::Sample>(count)};
  const uint32_t class_count = seed % 4 == 3 ? 12 : 2 + seed % 4;
  std::vector<uint32_t> labels;
  for (v1::Sample& sample : result.samples) {
    labels.push_back(std::min(random.Below(class_count), random.Below(2 * class_count)));
    sample.set_label(std::to_string(labels.back()));
  }
  for (v1::Feature& feature : result.features) {
    const auto kind = static_cast<Kind>(random.Below(kKindCount + 1) % kKindCount);
    feature.set_type(kind < kFewValues ? v1::FEATURE_TYPE_NUMERIC : v1::FEATURE_TYPE_NOMINAL);
    const double missing_share = seed % 3 == 0 && random.Below(2) == 0 ? 0.15 : 0;
    const uint64_t centres = random.Next();
    for (int i = 0; i < count; ++i) {
      const double level = 1.5 * Random(centres + labels[i]).Unit() + random.Unit() + random.Unit();
      AddValue(kind, level, random.Unit() < missing_share, result.samples[i]);
    }
  }
  return result;
}

Samples WithMissingValues(Samples samples, double share) {
  Random random(0);
  for (v1::Sample& sample : samples.samples) {
    for (double& number : *sample.mutable_numbers()) {
      if (random.Unit() < share) number = std::nan("");
    }
    for (std::string& category : *sample.mutable_categories()) {
      if (random.Unit() < share) category.clear();
    }
  }
  return samples;
}

Halves::Halves(const Samples& samples) : table(samples.ToTable()), fold(table) {
  for (Row row = 0; row < table.row_count(); ++row)
    (row % 2 ? split.test : split.train).push_back(row);
  fold.Reset(split.train, split.test);
}

Predictions Halves::Predict(const char* learner, bool scores, uint64_t seed) const {
  Predictions predictions;
  FindLearner(learner)->make()->Predict(fold, {seed, scores, {}}, predictions);
  return predictions;
}

double Halves::Number(uint32_t feature, Row row) const {
  const Column& column = table.features()[feature];
  return column.codes()[row] == kMissing ? kNan : column.numbers()[column.codes()[row]];
}

void ExpectScores(const Predictions& predictions, std::span<const std::vector<double>> expected) {
  constexpr double kRounding = 1e-4;
  ASSERT_EQ(predictions.classes.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    const std::vector<double>& scores = expected[i];
    const double total = std::accumulate(scores.begin(), scores.end(), 0.0);
    ASSERT_NEAR(scores[predictions.classes[i]], std::ranges::max(scores), kRounding * total) << i;
    for (size_t label = 0; label < scores.size(); ++label) {
      ASSERT_NEAR(predictions.scores[i * scores.size() + label], scores[label] / total, kRounding)
          << "test row " << i;
    }
  }
}

void ForEachInstructionSet(void (*test)()) {
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    const int64_t target = targets & -targets;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace forewarn
