#include "server/model/classifier.h"

#include <cmath>
#include <numeric>
#include <string>

#include "gtest/gtest.h"
#include "tests/support/random_table.h"

namespace forewarn {
namespace {

Classifier TrainOnAll(const Samples& samples, std::string_view learner, v1::Promise promise = {}) {
  promise.set_learner(std::string(learner));
  return Classifier::Train(samples.features, samples.ToTable(), promise).value();
}

// Cross-validation tests rows of the table that it trains on. New rows must fare just the same.
TEST(ClassifierTest, AnswersAsCrossValidationWould) {
  for (const LearnerKind& kind : AllLearners()) {
    for (int seed = 0; seed < 6; ++seed) {
      const Samples known = WithMissingValues(RandomSamples(seed, 150), 0.1 * (seed % 2));
      // Other numbers and new gaps, but the same labels and categories.
      const Samples holed = WithMissingValues(known, 0.05);
      Samples all = known;
      for (v1::Sample sample : holed.samples) {
        for (double& number : *sample.mutable_numbers()) number = 1.1 * number - 0.2;
        all.samples.push_back(sample);
      }
      std::vector<Row> rows(300);
      std::iota(rows.begin(), rows.end(), 0);
      const Table table = all.ToTable();
      Fold fold(table);
      fold.Reset(std::span(rows).first(150), std::span(rows).subspan(150));
      Predictions expected;
      kind.make()->Predict(fold, {0, true, {}}, expected);

      const Predictions predictions =
          TrainOnAll(known, kind.name).Predict(std::span(all.samples).subspan(150));
      EXPECT_EQ(predictions.classes, expected.classes) << kind.name << ", seed " << seed;
      EXPECT_EQ(predictions.scores, expected.scores) << kind.name << ", seed " << seed;
    }
  }
}

TEST(ClassifierTest, ARowsAnswerDoesNotDependOnTheOthers) {
  for (const LearnerKind& kind : AllLearners()) {
    Samples samples = RandomSamples(2, 2300);
    for (size_t i = 200; i < samples.samples.size(); i += 7) {
      for (std::string& category : *samples.samples[i].mutable_categories()) category = "new";
    }
    const Classifier classifier = TrainOnAll(
        {samples.features, {samples.samples.begin(), samples.samples.begin() + 200}}, kind.name);
    const Predictions all = classifier.Predict(samples.samples, {.threads = 3, .stop = {}});
    const size_t class_count = classifier.labels().size();
    for (size_t i = 0; i < samples.samples.size(); i += 23) {
      const auto first = all.scores.begin() + i * class_count;
      EXPECT_EQ(classifier.Predict({&samples.samples[i], 1}).scores,
                std::vector(first, first + class_count))
          << kind.name << ", row " << i;
    }
  }
}

TEST(ClassifierTest, APartPassesAtTheThresholdAndElseGetsTheLikeliestDefect) {
  Samples samples = RandomSamples(1, 300);
  for (size_t i = 0; i < samples.samples.size(); ++i)
    samples.samples[i].set_label(std::to_string(i % 3));
  v1::Promise promise;
  promise.mutable_settings()->set_good_label("1");
  const std::vector<float> scores =
      TrainOnAll(samples, "naive_bayes").Predict(samples.samples).scores;
  // The first row is exactly on the threshold, and then just below it.
  for (const float threshold : {scores[1], std::nextafter(scores[1], 2.0F)}) {
    promise.set_threshold(threshold);
    const Predictions predictions =
        TrainOnAll(samples, "naive_bayes", promise).Predict(samples.samples);
    for (size_t i = 0; i < predictions.classes.size(); ++i) {
      const int defect = scores[3 * i + 2] > scores[3 * i] ? 2 : 0;
      EXPECT_EQ(predictions.classes[i], scores[3 * i + 1] >= threshold ? 1 : defect);
    }
  }
}

}  // namespace
}  // namespace forewarn
