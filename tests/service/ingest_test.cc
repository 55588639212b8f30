#include <gmock/gmock.h>

#include <cmath>

#include "tests/service/fixture.h"

namespace forewarn {
namespace {

using IngestTest = ServiceTest;

TEST_F(IngestTest, KeepsEveryFieldExactly) {
  Samples samples = ToySamples(3);
  samples[0].set_numbers(0, 4.9e-324);
  samples[0].set_numbers(1, NAN);
  samples[0].set_categories(0, std::string("\"größe\",\n\0]", 13));
  samples[0].set_id(std::string("007\0a", 5));
  samples[1].set_id("007");
  samples[1].set_label("1.0");
  samples[1].set_categories(0, "");
  samples[2].set_part("'); DROP TABLE samples; --");
  samples[2].set_operator_("東");
  samples[2].set_lot("1e3");
  samples[2].mutable_time()->set_seconds(-1);
  samples[2].mutable_time()->set_nanos(123'456'789);
  EXPECT_EQ(Must(api.Add("line", samples)).accepted_count(), 3);
  Restart(SIGKILL);
  EXPECT_EQ(Bytes(api.Export("line")), Bytes(samples));
  EXPECT_EQ(Must(api.Add("line", samples)).duplicate_count(), 3);
}

TEST_F(IngestTest, RejectsBadSamplesAndKeepsTheRest) {
  Samples samples = ToySamples(9);
  samples[1].add_numbers(1);
  samples[2].set_numbers(1, -INFINITY);
  samples[3].set_label("  ");
  samples[4].clear_id();
  samples[5].set_id("s0");
  samples[6].set_lot(std::string(513, 'x'));
  samples[7].mutable_time()->set_nanos(-1);
  const std::vector<std::string> reasons = {"3 numeric", "\"y\" is infinite", "no label",
                                            "no ID",     "other content",     "limit is 512",
                                            "time"};
  const v1::Ack ack = Must(api.Add("line", samples));
  ASSERT_EQ(ack.rejections_size(), 7);
  for (int i = 0; i < 7; ++i) {
    EXPECT_EQ(ack.rejections(i).index(), i + 1);
    EXPECT_EQ(ack.rejections(i).sample_id(), samples[i + 1].id());
    EXPECT_TRUE(Mentions(ack.rejections(i).reason(), reasons[i]));
    EXPECT_EQ(ack.rejections(i).code(), samples[i + 1].id() == "s0"
                                            ? v1::REJECTION_CODE_CONFLICT
                                            : v1::REJECTION_CODE_INVALID_SAMPLE);
  }
  EXPECT_EQ(Bytes(api.Export("line")), Bytes({samples[0], samples[8]}));
}

TEST_F(IngestTest, NamesTheDuplicatesThatACorrectionHasSuperseded) {
  Samples samples = ToySamples(4);
  Must(api.Add("line", samples));
  Must(api.Call(&Stub::CorrectSamples, R"(station: 'line'
      corrections { sample_id: 's1' label: 'scratched' }
      corrections { sample_id: 's2' retracted: true }
      corrections { sample_id: 's3' label: 'scratched' })"));
  samples[3].set_label("scratched");
  const v1::Ack ack = Must(api.Add("line", samples));
  EXPECT_EQ(ack.duplicate_count(), 4);
  EXPECT_THAT(ack.superseded_indexes(), testing::ElementsAre(1));
  EXPECT_EQ(api.Export("line")[1].label(), "scratched");
}

TEST_F(IngestTest, MatchesColumnsByName) {
  const Samples samples = ToySamples(5);
  v1::Batch batch = MakeBatch("line", samples);
  for (v1::Sample& sample : *batch.mutable_samples()) sample.mutable_numbers()->SwapElements(0, 1);
  batch.add_numeric_features("y");
  batch.add_nominal_features("shade");
  EXPECT_TRUE(
      Fails(api.Add(batch), Code::kInvalidArgument, "lacks the station's numeric feature \"x\""));
  batch.add_numeric_features("y");
  EXPECT_TRUE(Fails(api.Add(batch), Code::kInvalidArgument, "twice"));
  batch.set_numeric_features(1, "shade");
  EXPECT_TRUE(Fails(api.Add(batch), Code::kInvalidArgument, "no numeric feature \"shade\""));
  batch.set_numeric_features(1, "x");
  Must(api.Add(batch));
  EXPECT_EQ(Bytes(api.Export("line")), Bytes(samples));
}

TEST_F(IngestTest, InvalidUtf8SpoilsOnlyItsSample) {
  Samples samples = ToySamples(5);
  samples[1].set_label("gr\xF6\xDF");
  samples[2].set_id("\xFF");
  SampleStream stream(api);
  ASSERT_TRUE(stream.Send(MakeBatch("line", Slice(samples, 0, 4))));
  ASSERT_TRUE(stream.Send(MakeBatch("line", Slice(samples, 4, 5))));
  const v1::Ack ack = Must(stream.NextAck());
  ASSERT_EQ(ack.rejections_size(), 2);
  EXPECT_EQ(ack.rejections(0).sample_id(), "s1");
  EXPECT_TRUE(Mentions(ack.rejections(0).reason(), "UTF-8"));
  EXPECT_EQ(ack.rejections(0).code(), v1::REJECTION_CODE_UNDECODABLE);
  EXPECT_EQ(ack.rejections(1).sample_id(), "\"\\xff\"");
  EXPECT_EQ(Must(stream.NextAck()).sample_count(), 3);
  EXPECT_EQ(Must(api.Add("line", samples)).rejections_size(), 2);

  ASSERT_TRUE(stream.Send(MakeBatch("\xFF", samples)));
  EXPECT_TRUE(Fails(stream.Close(), Code::kInvalidArgument, "UTF-8"));
}

TEST_F(IngestTest, SurrogatesAndOverlongFormsAreNotUtf8) {
  Samples samples = ToySamples(4);
  samples[0].set_categories(0, "\xED\xA0\x80");
  samples[1].set_categories(0, "\xC0\x80");
  samples[2].set_categories(0, "\xF4\x90\x80\x80");
  samples[3].set_categories(0, "\xF4\x8F\xBF\xBF");
  EXPECT_EQ(Must(api.Add("line", samples)).rejections_size(), 3);
  EXPECT_EQ(Bytes(api.Export("line")), Bytes({samples[3]}));
}

TEST_F(IngestTest, StreamSendsAcksAndCheckpoints) {
  const Samples samples = ToySamples(330);
  SampleStream stream(api);
  for (int i = 0; i < 330; i += 110) {
    ASSERT_TRUE(stream.Send(MakeBatch("line", Slice(samples, i, i + 110)), true));
    EXPECT_EQ(Must(stream.NextAck()).sample_count(), i + 110);
  }
  Must(stream.Close());
  ASSERT_EQ(stream.checkpoints().size(), 3U);
  EXPECT_EQ(stream.checkpoints()[0].sample_count(), 100);
  EXPECT_EQ(stream.checkpoints()[2].learners_size(), 12);
  EXPECT_EQ(stream.checkpoints()[2].message(), api.Get("line").message());

  const auto unary = Must(api.Call(&Stub::AddSamples, "batch { station: 'line' }"));
  EXPECT_EQ(unary.verdict(), stream.checkpoints()[2].verdict());
}

TEST_F(IngestTest, WaitingStreamEndsWhenNothingIsDue) {
  SampleStream stream(api);
  ASSERT_TRUE(stream.Send(MakeBatch("line", ToySamples(5)), true));
  EXPECT_TRUE(stream.Close().ok());
  EXPECT_TRUE(SampleStream(api).Close().ok());
}

TEST_F(IngestTest, NothingIsStoredAfterABatchThatFails) {
  const Samples samples = ToySamples(3);
  v1::Batch faulty = MakeBatch("line", {samples[1]});
  faulty.add_numeric_features("unknown");
  SampleStream stream(api);
  stream.Send(MakeBatch("line", {samples[0]}));
  stream.Send(faulty);
  stream.Send(MakeBatch("line", {samples[2]}));
  EXPECT_EQ(Must(stream.NextAck()).accepted_count(), 1);
  EXPECT_TRUE(Fails(stream.NextAck(), Code::kInvalidArgument, "unknown"));
  EXPECT_EQ(api.Get("line").sample_count(), 1);
}

TEST_F(IngestTest, StreamServesOneStationThatExists) {
  SampleStream nowhere(api);
  nowhere.Send(MakeBatch("nowhere", ToySamples(1)));
  EXPECT_TRUE(Fails(nowhere.Close(), Code::kNotFound, "nowhere"));

  Must(api.Create("other"));
  SampleStream stream(api);
  stream.Send(MakeBatch("line", {}));
  stream.Send(MakeBatch("other", {}));
  EXPECT_TRUE(Fails(stream.Close(), Code::kInvalidArgument, "only station \"line\""));
}

}  // namespace
}  // namespace forewarn
