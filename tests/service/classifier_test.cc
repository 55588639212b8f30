#include <cmath>
#include <future>

#include "proto/limits.h"
#include "tests/service/fixture.h"

namespace forewarn {
namespace {

v1::PredictRequest PredictionRequest(const std::string& station, bool newest,
                                     const std::string& learner = "") {
  v1::PredictRequest request;
  *request.mutable_batch() = MakeBatch(station, ToySamples(50, 9));
  request.set_newest(newest);
  request.set_learner(learner);
  return request;
}

std::vector<float> ScoresOf(const v1::PredictResponse& response) {
  std::vector<float> scores;
  for (const v1::Prediction& prediction : response.predictions())
    scores.push_back(prediction.score());
  return scores;
}

class PredictTest : public ServiceTest {
 protected:
  using ServiceTest::ServiceTest;

  v1::PredictResponse Ask(bool newest, const std::string& station = "line",
                          const std::string& learner = "") {
    return Must(api.Call(&Stub::Predict, PredictionRequest(station, newest, learner)));
  }
};

TEST_F(PredictTest, TheClassifierFollowsTheCheckpoints) {
  const Samples samples = ToySamples(350);
  Must(api.Add("line", Slice(samples, 0, 150)));
  EXPECT_EQ(Ask(false).promise().sample_count(), 100);
  Must(api.Add("line", Slice(samples, 150, 350)));
  EXPECT_TRUE(Eventually([&] {
    const v1::PredictResponse response = Ask(false);
    EXPECT_FALSE(response.outdated());
    return response.promise().sample_count() == 300;
  }));
  const v1::PredictResponse before = Ask(true);
  EXPECT_EQ(before.learner(), api.Get("line").recommendation().learner());
  Restart();
  EXPECT_EQ(ScoresOf(Ask(true)), ScoresOf(before));
}

TEST_F(PredictTest, AVoidedClassifierSaysSoUntilItIsReplaced) {
  Samples samples = ToySamples(200);
  Must(api.Add("line", samples));
  const std::vector<float> voided = ScoresOf(Ask(true, "line", "naive_bayes"));
  samples[3].set_label(samples[3].label() == "good" ? "bad" : "good");
  Must(api.Call(&Stub::CorrectSamples, "station: 'line' corrections { sample_id: 's3' label: '" +
                                           samples[3].label() + "' }"));
  v1::PredictResponse response = Ask(false, "line", "naive_bayes");
  EXPECT_TRUE(response.outdated());
  EXPECT_EQ(ScoresOf(response), voided);
  EXPECT_TRUE(
      Eventually([&] { return !(response = Ask(false, "line", "naive_bayes")).outdated(); }));

  Must(api.Create("fresh", "target_error: 0.3"));
  Must(api.Add("fresh", samples));
  EXPECT_EQ(ScoresOf(response), ScoresOf(Ask(true, "fresh", "naive_bayes")));
  EXPECT_NE(ScoresOf(response), voided);
}

TEST_F(PredictTest, NewLimitsBringTheirThreshold) {
  Must(api.Add("line", ToySamples(300)));
  EXPECT_FALSE(Ask(true).promise().has_threshold());
  Must(api.Call(&Stub::UpdateStation,
                "station: 'line' settings { good_label: 'good' max_escape: 0.1 }"));
  const v1::Promise promise = Ask(true).promise();
  EXPECT_TRUE(promise.has_threshold());
  EXPECT_EQ(promise.threshold(), api.Get("line").recommendation().threshold());
}

TEST_F(PredictTest, NoClassifierAnswersOnceItsColumnsHaveMoved) {
  const auto add = [&](const std::string& type) {
    Must(api.Call(&Stub::UpdateStation,
                  "station: 'line' add_features { name: 'tool' type: FEATURE_TYPE_" + type + " }"));
  };
  Must(api.Add("line", ToySamples(100)));
  add("NUMERIC");
  const int revision = Ask(true).promise().revision();
  add("NOMINAL");
  EXPECT_GT(Ask(false).promise().revision(), revision);
}

TEST_F(PredictTest, BadRequestsNameTheirFault) {
  Must(api.Add("line", ToySamples(100)));
  const auto changed = [&](void (*change)(v1::Batch&)) {
    v1::PredictRequest request = PredictionRequest("line", false);
    change(*request.mutable_batch());
    return api.Call(&Stub::Predict, request);
  };
  constexpr Code kInvalid = Code::kInvalidArgument;
  EXPECT_TRUE(Fails(changed([](v1::Batch& batch) { batch.add_numeric_features("z"); }), kInvalid,
                    "no numeric feature \"z\""));
  EXPECT_TRUE(Fails(changed([](v1::Batch& batch) { batch.mutable_samples(2)->clear_categories(); }),
                    kInvalid, "row 3 (\"s2\"): it has 2 numeric and 0 nominal"));
  EXPECT_TRUE(
      Fails(changed([](v1::Batch& batch) { batch.mutable_samples(0)->set_numbers(0, INFINITY); }),
            kInvalid, "infinite"));
  EXPECT_TRUE(Fails(changed([](v1::Batch& batch) {
                      batch = MakeBatch("line", ToySamples(kMaxBatchSamples + 1));
                    }),
                    kInvalid, "the limit is 5000"));
  EXPECT_TRUE(Fails(api.Validate("line", {}), kInvalid, "no labelled rows"));
  EXPECT_TRUE(Fails(api.Validate("line", ToySamples(5, 9)), Code::kAlreadyExists, "whose ID"));
}

class SmallCacheTest : public PredictTest {
 protected:
  SmallCacheTest() : PredictTest({"--cache-mib", "1"}) {}
};

TEST_F(SmallCacheTest, ClassifiersMakeRoomForEachOtherOrAreRefused) {
  std::vector<std::future<bool>> callers;
  for (const std::string station : {"a", "b", "c", "d"}) {
    Must(api.Create(station));
    Must(api.Add(station, ToySamples(200)));
    callers.push_back(std::async(std::launch::async, [&, station] {
      return ScoresOf(Ask(true, station, "random_forest")) ==
             ScoresOf(Ask(true, "a", "random_forest"));
    }));
  }
  for (std::future<bool>& caller : callers) EXPECT_TRUE(caller.get());
  Must(api.Add("line", ToySamples(1500)));
  EXPECT_TRUE(Fails(api.Call(&Stub::Predict, PredictionRequest("line", true, "random_forest")),
                    Code::kResourceExhausted, "--cache-mib"));
  EXPECT_EQ(Ask(true, "line", "svm").predictions_size(), 50);
}

}  // namespace
}  // namespace forewarn
