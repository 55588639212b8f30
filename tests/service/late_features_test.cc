#include <cmath>

#include "tests/service/fixture.h"

namespace forewarn {
namespace {

class LateFeaturesTest : public ServiceTest {
 protected:
  absl::Status AddFeature(const std::string& name, const std::string& type) {
    return api
        .Call(&Stub::UpdateStation, "station: 'line' add_features { name: '" + name +
                                        "' type: FEATURE_TYPE_" + type + " }")
        .status();
  }

  static Samples WithDepth(Samples samples) {
    for (v1::Sample& sample : samples) sample.add_numbers(sample.id().back());
    return samples;
  }
};

TEST_F(LateFeaturesTest, SendingAgainFillsThemInAsIfTheyHadAlwaysBeenThere) {
  const Samples samples = ToySamples(100);
  Must(api.Add("line", samples));
  api.Wait("line");
  Must(AddFeature("depth", "NUMERIC"));
  EXPECT_TRUE(std::isnan(api.Export("line").at(99).numbers(2)));
  api.Wait("line");
  const v1::Ack ack = Must(api.Add("line", WithDepth(samples)));
  EXPECT_EQ(ack.filled_count(), 100);
  EXPECT_EQ(ack.duplicate_count(), 100);

  const v1::Station station = api.Get("line");
  Must(api.Create("fresh", "target_error: 0.3",
                  {station.features().begin(), station.features().end()}));
  Must(api.Add("fresh", WithDepth(samples)));
  EXPECT_EQ(api.Checkpoints("line"), api.Checkpoints("fresh"));
  Restart();
  EXPECT_EQ(Bytes(api.Export("line")), Bytes(WithDepth(samples)));
}

TEST_F(LateFeaturesTest, ProgramsThatDoNotKnowThemCarryOn) {
  const Samples samples = ToySamples(3);
  Must(AddFeature("depth", "NUMERIC"));
  Must(AddFeature("depth", "NUMERIC"));
  Must(api.Add("line", WithDepth(Slice(samples, 0, 1))));
  EXPECT_EQ(Must(api.Add("line", Slice(samples, 0, 2))).duplicate_count(), 1);
  v1::Batch named = MakeBatch("line", samples);
  named.add_numeric_features("x");
  named.add_numeric_features("y");
  named.add_nominal_features("shade");
  EXPECT_EQ(Must(api.Add(named)).accepted_count(), 1);
  const Samples stored = api.Export("line");
  EXPECT_EQ(stored.at(0).numbers(2), WithDepth(samples)[0].numbers(2));
  EXPECT_TRUE(std::isnan(stored.at(1).numbers(2)) && std::isnan(stored.at(2).numbers(2)));
}

TEST_F(LateFeaturesTest, FillingInKeepsCorrectionsAndChangesNoValue) {
  Samples samples = ToySamples(1);
  Must(api.Add("line", samples));
  Must(api.Call(&Stub::CorrectSamples,
                "station: 'line' corrections { sample_id: 's0' label: 'dent' }"));
  Must(AddFeature("depth", "NUMERIC"));
  samples = WithDepth(samples);
  EXPECT_EQ(Must(api.Add("line", samples)).filled_count(), 1);
  samples[0].set_label("dent");
  EXPECT_EQ(Bytes(api.Export("line")), Bytes(samples));
  samples[0].set_numbers(2, 77);
  EXPECT_EQ(Must(api.Add("line", samples)).rejections(0).code(), v1::REJECTION_CODE_CONFLICT);
}

TEST_F(LateFeaturesTest, OnlyOneWithoutAValueCanBecomeNominal) {
  Must(AddFeature("tool", "NUMERIC"));
  Must(AddFeature("depth", "NUMERIC"));
  Samples samples = ToySamples(1);
  samples[0].add_numbers(NAN);
  Must(api.Add("line", WithDepth(samples)));
  EXPECT_TRUE(Fails(AddFeature("x", "NOMINAL"), Code::kInvalidArgument, "another type"));
  EXPECT_TRUE(Fails(AddFeature("depth", "NOMINAL"), Code::kInvalidArgument, "another type"));
  Must(AddFeature("tool", "NOMINAL"));
  samples = WithDepth(ToySamples(1));
  samples[0].add_categories("");
  EXPECT_EQ(Bytes(api.Export("line")), Bytes(samples));
}

}  // namespace
}  // namespace forewarn
