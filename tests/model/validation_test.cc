#include "server/model/validation.h"

#include <cmath>
#include <string>

#include "common/random.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/random_table.h"

namespace forewarn {
namespace {

using testing::HasSubstr;

// Every fourth part is bad, and its one number shows it.
Samples ClearParts(int count, uint64_t seed) {
  Samples parts = {std::vector<v1::Feature>(1), std::vector<v1::Sample>(count)};
  parts.features[0].set_type(v1::FEATURE_TYPE_NUMERIC);
  Random random(seed);
  for (int i = 0; i < count; ++i) {
    v1::Sample& sample = parts.samples[i];
    sample.set_id(std::to_string(1000 * seed + i));
    sample.set_part("part " + sample.id());
    sample.set_label(i % 4 == 0 ? "bad" : "ok");
    sample.add_numbers(random.Unit() + (i % 4 == 0 ? 10 : 0));
  }
  return parts;
}

Samples NominalParts(int count, int feature_count, uint64_t seed) {
  Samples parts = {std::vector<v1::Feature>(feature_count), std::vector<v1::Sample>(count)};
  for (v1::Feature& feature : parts.features) feature.set_type(v1::FEATURE_TYPE_NOMINAL);
  Random random(seed);
  for (v1::Sample& sample : parts.samples) {
    for (int i = 0; i < feature_count; ++i) sample.add_categories(std::to_string(random.Below(3)));
    sample.set_label(sample.categories(0) == "0" ? "bad" : "ok");
  }
  return parts;
}

Classifier ClassifierWithLimits(const Samples& samples) {
  v1::Promise promise;
  promise.set_learner("naive_bayes");
  promise.mutable_settings()->set_good_label("ok");
  promise.mutable_settings()->set_max_escape(0.05);
  promise.mutable_settings()->set_max_overkill(0.05);
  return Classifier::Train(samples.features, samples.ToTable(), promise).value();
}

TEST(ValidationTest, GivesExactBounds) {
  const Classifier classifier = ClassifierWithLimits(ClearParts(100, 1));
  const v1::ValidateResponse result = Validate(classifier, ClearParts(200, 2).samples, {}).value();
  // With no mistake in n, the bound is 1 - 0.05^(1/n).
  EXPECT_NEAR(result.escape().upper(), 1 - std::pow(0.05, 1.0 / 50), 1e-9);
  EXPECT_NEAR(result.overkill().upper(), 1 - std::pow(0.05, 1.0 / 150), 1e-9);
  EXPECT_EQ(result.escape().outcome(), v1::OUTCOME_UNDECIDED);
  EXPECT_EQ(result.overkill().outcome(), v1::OUTCOME_CONFIRMED);
  EXPECT_EQ(result.outcome(), v1::OUTCOME_UNDECIDED);
}

TEST(ValidationTest, RejectingEveryPartDoesNotConfirmAnEscapeLimit) {
  const Samples known = ClearParts(100, 1);
  v1::Promise promise = ClassifierWithLimits(known).promise();
  promise.mutable_settings()->clear_max_overkill();
  promise.set_threshold(2);
  const Classifier classifier = Classifier::Train(known.features, known.ToTable(), promise).value();
  const v1::ValidateResponse result = Validate(classifier, ClearParts(400, 2).samples, {}).value();
  EXPECT_EQ(result.escape().outcome(), v1::OUTCOME_CONFIRMED);
  EXPECT_EQ(result.outcome(), v1::OUTCOME_BROKEN);
}

TEST(ValidationTest, CountsPartsAndNotShots) {
  const Classifier classifier = ClassifierWithLimits(ClearParts(100, 1));
  Samples parts = ClearParts(400, 2);
  // An unknown defect, which passes.
  parts.samples[1].set_label("crack");
  const v1::ValidateResponse once = Validate(classifier, parts.samples, {}).value();
  EXPECT_EQ(once.escape().count(), 1);
  EXPECT_EQ(once.escape().part_count(), 101);
  for (int shot = 1; shot <= 50; ++shot) {
    v1::Sample& again = parts.samples.emplace_back(parts.samples[1]);
    again.set_numbers(0, shot / 51.0);
  }
  const v1::ValidateResponse repeated = Validate(classifier, parts.samples, {}).value();
  EXPECT_EQ(repeated.escape().SerializeAsString(), once.escape().SerializeAsString());
  EXPECT_EQ(repeated.error().part_count(), 400);
}

TEST(ValidationTest, RefusesAnIdAPartOrValuesThatWereSeen) {
  const Samples known = ClearParts(100, 1);
  const Classifier classifier = ClassifierWithLimits(known);
  for (const std::string sign : {"ID", "part", "values"}) {
    Samples parts = ClearParts(100, 2);
    ValidationOptions options;
    if (sign == "ID") options.stored_ids = {parts.samples[5].id()};
    if (sign == "part") parts.samples[5].set_part(known.samples[9].part());
    if (sign == "values") parts.samples[5].set_numbers(0, known.samples[9].numbers(0));
    EXPECT_THAT(Validate(classifier, parts.samples, options).status().ToString(),
                HasSubstr("row 6 (\"2005\"), whose " + sign));
    options.skip_seen = true;
    EXPECT_EQ(Validate(classifier, parts.samples, options).value().row_count(), 99);
  }
}

TEST(ValidationTest, AllowsNominalValuesToRecurButNotTheTrainingFile) {
  for (const int feature_count : {3, 5, 6, 7, 8}) {
    for (uint64_t seed = 0; seed < 10; ++seed) {
      const Samples known = NominalParts(500, feature_count, seed);
      const Classifier classifier = ClassifierWithLimits(known);
      EXPECT_TRUE(
          Validate(classifier, NominalParts(1000, feature_count, 100 + seed).samples, {}).ok())
          << feature_count << " features, seed " << seed;
      // With fewer features, nearly every row has values that other parts have too.
      if (feature_count >= 7) {
        EXPECT_TRUE(absl::IsAlreadyExists(Validate(classifier, known.samples, {}).status()));
      }
    }
  }
}

}  // namespace
}  // namespace forewarn
