// What every learner promises.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "common/random.h"
#include "gtest/gtest.h"
#include "tests/support/random_table.h"

namespace forewarn {

void PrintTo(const LearnerKind& kind, std::ostream* out) { *out << kind.name; }

namespace {

constexpr int kSeedCount = 12;

Samples Changed(Samples samples, const std::function<void(int, v1::Sample&)>& change) {
  for (int i = 0; i < std::ssize(samples.samples); ++i) change(i, samples.samples[i]);
  return samples;
}

Samples WithNumbers(const Samples& samples, const std::function<double(double)>& change) {
  return Changed(samples, [&](int, v1::Sample& sample) {
    for (double& number : *sample.mutable_numbers()) number = change(number);
  });
}

class LearnerTest : public testing::TestWithParam<LearnerKind> {
 protected:
  static const char* name() { return GetParam().name.data(); }

  // Checks the form of the answers on the way.
  static std::vector<uint8_t> Classify(const Samples& samples) {
    const Halves halves(samples);
    const Predictions predictions = halves.Predict(name());
    const size_t class_count = halves.table.class_count();
    EXPECT_EQ(predictions.classes.size(), halves.split.test.size());
    EXPECT_EQ(predictions.scores.size(), halves.split.test.size() * class_count);
    for (size_t i = 0; i < predictions.classes.size(); ++i) {
      const auto scores = std::span(predictions.scores).subspan(i * class_count, class_count);
      EXPECT_NEAR(std::accumulate(scores.begin(), scores.end(), 0.0), 1, 1e-5);
      EXPECT_GE(std::ranges::min(scores), 0);
      EXPECT_NEAR(scores[predictions.classes[i]], std::ranges::max(scores), 1e-5);
    }
    EXPECT_EQ(halves.Predict(name(), /*scores=*/false).classes, predictions.classes);
    return predictions.classes;
  }
};

TEST_P(LearnerTest, LearnsSeparateClasses) {
  Samples samples = {std::vector<v1::Feature>(2), std::vector<v1::Sample>(200)};
  for (v1::Feature& feature : samples.features) feature.set_type(v1::FEATURE_TYPE_NUMERIC);
  Random random(1);
  const auto class_of = [](int row) { return row / 2 % 2; };
  const std::vector<uint8_t> classes = Classify(Changed(samples, [&](int row, v1::Sample& sample) {
    sample.set_label(std::to_string(class_of(row)));
    sample.add_numbers(random.Unit());
    sample.add_numbers(random.Unit() + 3 * class_of(row));
  }));
  int errors = 0;
  for (int i = 0; i < std::ssize(classes); ++i) errors += classes[i] != class_of(2 * i + 1);
  // C4.5 puts its threshold on a training value, which a test value can just exceed.
  EXPECT_LE(errors, 3);
}

TEST_P(LearnerTest, KeepsAModelThatGivesTheSameAnswers) {
  for (int seed = 0; seed < kSeedCount; ++seed) {
    const Samples samples = WithMissingValues(RandomSamples(seed, 200), 0.1 * (seed % 3));
    std::unique_ptr<Model> model;
    {
      // The model must outlive its table.
      const Halves trained(samples);
      model = GetParam().make()->Train(trained.fold, {});
    }
    const Halves halves(samples);
    const Predictions kept = model->Predict(halves.fold.test_rows(), {0, true, {}});
    const Predictions direct = halves.Predict(name());
    EXPECT_EQ(kept.classes, direct.classes) << "seed " << seed;
    EXPECT_EQ(kept.scores, direct.scores) << "seed " << seed;
  }
}

TEST_P(LearnerTest, IgnoresUnits) {
  for (int seed = 0; seed < kSeedCount; ++seed) {
    const Samples samples = RandomSamples(seed, 160);
    const std::vector<uint8_t> expected = Classify(samples);
    for (const double unit : {1e-9, 1e30, 25.4}) {
      EXPECT_EQ(Classify(WithNumbers(samples, [=](double x) { return x * unit; })), expected)
          << "seed " << seed << ", unit " << unit;
    }
  }
}

// Half of the test rows get other numbers and labels, which the remaining ones must not notice.
TEST_P(LearnerTest, LearnsNothingFromTestRows) {
  for (int seed = 0; seed < kSeedCount; ++seed) {
    const Samples samples = RandomSamples(seed, 400);
    const std::vector<uint8_t> before = Classify(samples);
    std::vector<uint8_t> after = Classify(Changed(samples, [&](int row, v1::Sample& sample) {
      if (row < 200 || row % 2 == 0) return;
      sample.set_label(samples.samples[0].label());
      for (double& number : *sample.mutable_numbers()) number = 7 * number - 9;
    }));
    EXPECT_TRUE(std::equal(after.begin(), after.begin() + 100, before.begin())) << "seed " << seed;
  }
}

TEST_P(LearnerTest, ForgetsEarlierFits) {
  const std::unique_ptr<Learner> learner = GetParam().make();
  for (int seed = 0; seed < kSeedCount; ++seed) {
    const Halves halves(RandomSamples(seed, 300 - 20 * seed));
    Predictions predictions;
    learner->Predict(halves.fold, {0, true, {}}, predictions);
    EXPECT_EQ(predictions.scores, halves.Predict(name()).scores) << "seed " << seed;
  }
}

// Learners share what the fold derives, such as sorted rows and the discretiser's cuts.
TEST_P(LearnerTest, IgnoresWhatOtherLearnersLeftInTheFold) {
  for (int seed = 0; seed < 3; ++seed) {
    const Samples samples = RandomSamples(seed, 200);
    Halves used(samples);
    used.fold.Reset(used.split.test, used.split.train);
    used.Predict("bayes_net");
    used.fold.Reset(used.split.train, used.split.test);
    used.Predict(seed == 0 ? "bayes_net" : "decision_table");
    EXPECT_EQ(used.Predict(name()).scores, Halves(samples).Predict(name()).scores);
  }
}

TEST_P(LearnerTest, AgreesAcrossInstructionSets) {
  static std::vector<std::vector<uint8_t>> expected;
  expected.clear();
  for (int seed = 0; seed < kSeedCount; ++seed)
    expected.push_back(Classify(RandomSamples(seed, 240)));
  ForEachInstructionSet([] {
    for (int seed = 0; seed < kSeedCount; ++seed) {
      EXPECT_EQ(Halves(RandomSamples(seed, 240)).Predict(name(), false).classes, expected[seed]);
    }
  });
}

TEST_P(LearnerTest, PredictsTheOnlyClassItSaw) {
  for (const int count : {2, 4, 60}) {
    const Samples samples = Changed(RandomSamples(3, count), [](int row, v1::Sample& sample) {
      sample.set_label(row % 2 == 0 ? "seen" : "unseen");
    });
    EXPECT_EQ(Classify(samples), std::vector<uint8_t>(count / 2, 0));
  }
}

TEST_P(LearnerTest, PredictsTheMajorityFromUselessFeatures) {
  const Samples identical = Changed(RandomSamples(1, 100), [](int row, v1::Sample& sample) {
    sample.set_label(row % 10 == 0 ? "rare" : "common");
    for (double& number : *sample.mutable_numbers()) number = 4;
    for (std::string& category : *sample.mutable_categories()) category = "same";
  });
  const Samples missing = Changed(identical, [](int, v1::Sample& sample) {
    for (double& number : *sample.mutable_numbers()) number = std::nan("");
    for (std::string& category : *sample.mutable_categories()) category.clear();
  });
  const Samples featureless = {{}, identical.samples};
  for (const Samples& samples : {identical, missing, featureless}) {
    EXPECT_EQ(Classify(samples), std::vector<uint8_t>(50, 1));
  }
}

TEST_P(LearnerTest, SurvivesExtremeNumbers) {
  using Limits = std::numeric_limits<double>;
  const std::vector<double> extremes = {Limits::max(), Limits::lowest(), Limits::denorm_min(), 0,
                                        -1e-300};
  for (int seed = 0; seed < kSeedCount; ++seed) {
    Random random(seed);
    const Samples samples = RandomSamples(seed, 120);
    Classify(WithNumbers(samples, [&](double x) {
      return random.Below(30) == 0 ? extremes[random.Below(extremes.size())] : x;
    }));
    Classify(WithNumbers(samples, [&](double) { return extremes[random.Below(2)]; }));
    Classify(WithNumbers(samples, [](double x) { return std::floor(x) * Limits::denorm_min(); }));
    Classify(WithNumbers(samples, [](double x) { return 1 + std::floor(x) * Limits::epsilon(); }));
  }
}

TEST_P(LearnerTest, SurvivesAClassPerRow) {
  Classify(Changed(RandomSamples(6, kMaxClasses),
                   [](int row, v1::Sample& sample) { sample.set_label(std::to_string(row)); }));
}

INSTANTIATE_TEST_SUITE_P(All, LearnerTest,
                         testing::ValuesIn(AllLearners().begin(), AllLearners().end()));

}  // namespace
}  // namespace forewarn
