#include "proto/limits.h"

#include <grpcpp/create_channel.h>
#include <sys/resource.h>

#include <atomic>
#include <cmath>
#include <deque>
#include <random>

#include "server/stations/memory/footprint.h"
#include "storage/sql.h"
#include "tests/service/cable.h"
#include "tests/service/fixture.h"

namespace forewarn {
namespace {

// Every test runs with the server's heap and stacks capped.
class LimitsTest : public ServiceTest {
 protected:
  LimitsTest() : ServiceTest({"--threads", "1"}) { Cap(); }

  void Cap() {
    const rlimit cap{rlim_t{768} << 20, RLIM_INFINITY};
    // A sanitizer's shadow memory alone is past any cap.
    capped = MemoryMib(server.pid(), "VmData") < 768 &&
             prlimit(server.pid(), RLIMIT_DATA, &cap, nullptr) == 0;
  }

  // Takes the place of sending or creating all that a limit allows.
  void Pretend(const std::string& statement) {
    Sql(server.database(), SQLite::OPEN_READWRITE).Run(statement);
  }

  bool capped = false;
};

TEST_F(LimitsTest, NamesFeaturesAndStations) {
  EXPECT_TRUE(api.Create(std::string(kMaxNameBytes, 'n'), "", NumericFeatures(kMaxFeatures)).ok());
  EXPECT_TRUE(
      Fails(api.Create(std::string(kMaxNameBytes + 1, 'n')), Code::kInvalidArgument, "128"));
  EXPECT_TRUE(Fails(api.Create("wide", "", NumericFeatures(kMaxFeatures + 1)),
                    Code::kInvalidArgument, "4096"));
  // An error that quoted all of this would be too large to deliver.
  EXPECT_TRUE(Fails(api.Call(&Stub::GetStation, "station: '" + std::string(50'000, 'n') + "'"),
                    Code::kNotFound));
  Pretend(
      "WITH n(i) AS (VALUES (4) UNION ALL SELECT i + 1 FROM n WHERE i < 10000) "
      "INSERT INTO stations (name, create_time) SELECT i, '2000-01-01T00:00:00Z' FROM n");
  EXPECT_TRUE(api.Create("last").ok());
  EXPECT_TRUE(Fails(api.Create("more"), Code::kResourceExhausted, "10000"));
}

TEST_F(LimitsTest, RepliesWithTheLongestTextsReachAStockClient) {
  const auto longest = [](const std::string& kind, int number) {
    const std::string text = kind + std::to_string(number);
    return text + std::string(kMaxTextBytes - text.size(), '.');
  };
  // Half the labels are random, which makes some 500 suspects and many disputed parts.
  Samples samples = ToySamples(1100);
  std::mt19937 random(1);
  for (int i = 0; v1::Sample & sample : samples) {
    sample.set_id(longest("id", i));
    const int label = sample.label() == "good" ? 0 : 1;
    sample.set_label(
        longest("label", i % 2 == 0 ? label : static_cast<int>(random() % kMaxLabels)));
    sample.set_operator_(longest("operator", i % 100));
    sample.set_part(longest("part", i++ % 1000));
  }
  std::vector<v1::Feature> features = ToyFeatures();
  for (int i = 0; v1::Feature & feature : features) feature.set_name(longest("feature", i++));
  Must(api.Create("long", "target_error: 0.1 good_label: '" + longest("label", 0) + "'", features));
  v1::Batch batch;
  batch.set_station("long");
  batch.mutable_samples()->Add(samples.begin(), samples.end());
  Must(api.Add(batch));

  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  Api stock(
      grpc::CreateCustomChannel(server.address(), grpc::InsecureChannelCredentials(), arguments));
  const v1::Station station =
      Must(stock.Call(&Stub::WaitForCheckpoints, "station: 'long' verdict_only: true")).station();
  const v1::Checkpoint& checkpoint = station.checkpoints().at(0);
  const v1::LabelReview& review = checkpoint.diagnosis().review();
  EXPECT_LE(checkpoint.ByteSizeLong(), size_t{kMaxCheckpointBytes});
  EXPECT_GT(review.suspects_size(), 100);
  EXPECT_LT(review.suspects_size(), review.suspect_count());
  EXPECT_EQ(checkpoint.diagnosis().recalls_size(), station.labels_size());
  // This is all that the limits in limits.h do not count.
  v1::Station rest = station;
  rest.clear_checkpoints();
  rest.clear_labels();
  EXPECT_LT(rest.ByteSizeLong(), size_t{128} << 10);
  EXPECT_TRUE(stock.Call(&Stub::ListCheckpoints, "station: 'long'").ok());
  EXPECT_TRUE(stock.Call(&Stub::ListSamples, "station: 'long'").ok());
  v1::PredictRequest request;
  request.set_learner("naive_bayes");
  request.mutable_batch()->set_station("long");
  v1::Sample row = ToySamples(1)[0];
  row.set_id(longest("row", 0));
  for (int i = 0; i < 3900; ++i) *request.mutable_batch()->add_samples() = row;
  EXPECT_EQ(Must(stock.Call(&Stub::Predict, request)).predictions_size(), 3900);
  for (int i = 0; i < 1000; ++i) *request.mutable_batch()->add_samples() = row;
  EXPECT_TRUE(Fails(stock.Call(&Stub::Predict, request), Code::kInvalidArgument, "fewer rows"));
  EXPECT_TRUE(Fails(stock.Call(&Stub::ListSamples, "station: 'long' page_size: -1"),
                    Code::kInvalidArgument, "page_size"));
}

TEST_F(LimitsTest, LabelsAndNominalValues) {
  Samples samples = ToySamples(kMaxLabels + 1);
  for (v1::Sample& sample : samples) sample.set_label(sample.id());
  const v1::Ack ack = Must(api.Add("line", samples));
  ASSERT_EQ(ack.rejections_size(), 1);
  EXPECT_TRUE(Mentions(ack.rejections(0).reason(), "128 labels"));
  EXPECT_EQ(ack.rejections(0).code(), v1::REJECTION_CODE_TOO_MANY_LABELS);
  EXPECT_EQ(api.Wait("line").verdict_sample_count(), 100);
  // A label that is corrected away makes room.
  Must(api.Call(&Stub::CorrectSamples,
                "station: 'line' corrections { sample_id: 's127' label: 's0' }"));
  EXPECT_EQ(Must(api.Add("line", samples)).accepted_count(), 1);

  Must(api.Create("serials"));
  Pretend("UPDATE stations SET nominal_value_count = 99999");
  samples = ToySamples(3);
  samples[0].set_categories(0, "a");
  samples[1].set_categories(0, "b");
  samples[2].set_categories(0, "a");
  const v1::Ack values = Must(api.Add("serials", samples));
  ASSERT_EQ(values.rejections_size(), 1);
  EXPECT_TRUE(Mentions(values.rejections(0).reason(), "\"b\" is new, and the limit is 100000"));
  EXPECT_EQ(values.rejections(0).code(), v1::REJECTION_CODE_TOO_MANY_NOMINAL_VALUES);
}

TEST_F(LimitsTest, SamplesBatchesAndMessages) {
  EXPECT_TRUE(
      Fails(api.Add("line", Samples(kMaxBatchSamples + 1)), Code::kInvalidArgument, "5000"));
  Samples large = ToySamples(1);
  large[0].set_lot(std::string(kMaxMessageBytes, 'x'));
  EXPECT_TRUE(Fails(api.Add("line", large), Code::kResourceExhausted, "larger than max"));
  SampleStream stream(api);
  stream.Send(MakeBatch("line", large));
  EXPECT_TRUE(Fails(stream.Close(), Code::kResourceExhausted, "larger than max"));

  Pretend("UPDATE stations SET stored_sample_count = 999999");
  const v1::Ack ack = Must(api.Add("line", ToySamples(2)));
  ASSERT_EQ(ack.rejections_size(), 1);
  EXPECT_TRUE(Mentions(ack.rejections(0).reason(), "limit is 1000000 samples"));
  EXPECT_EQ(ack.rejections(0).code(), v1::REJECTION_CODE_STATION_FULL);
}

TEST_F(LimitsTest, LargestAckFitsInAMessage) {
  // Each rejection repeats the longest ID, and quotes a feature's name that takes the most escapes.
  std::vector<v1::Feature> features = NumericFeatures(1);
  features[0].set_name(std::string(kMaxTextBytes, '\x01'));
  Must(api.Create("verbose", "", features));
  v1::Sample sample;
  sample.set_id(std::string(kMaxTextBytes, 'i'));
  sample.set_label("good");
  sample.add_numbers(INFINITY);
  const v1::Ack ack = Must(api.Add("verbose", Samples(kMaxBatchSamples, sample)));
  ASSERT_EQ(ack.rejections_size(), kMaxBatchSamples);
  EXPECT_TRUE(Mentions(ack.rejections().rbegin()->reason(), "send it alone"));
  EXPECT_EQ(ack.rejections().rbegin()->code(), v1::REJECTION_CODE_INVALID_SAMPLE);
}

TEST_F(LimitsTest, CheckpointTooLargeForTheMemoryFailsAlone) {
  if (!capped) GTEST_SKIP() << "the memory could not be capped";
  Must(api.Create("wide", "", NumericFeatures(2000)));
  Pretend("UPDATE stations SET sample_count = 200000 WHERE name = 'wide'");
  Pretend("INSERT INTO measurements (station_id, sample_count) VALUES (2, 199900)");
  Pretend(
      "INSERT INTO forecasts (station_id, sample_count, calibration_version) VALUES (2, 199900, "
      "1)");
  Must(api.Call(&Stub::CorrectSamples, "station: 'wide'"));
  const auto waited = Must(api.Call(&Stub::WaitForCheckpoints, "station: 'wide'"));
  EXPECT_TRUE(Mentions(waited.station().failure(), "can spare 336 of its 768"));
  Must(api.Add("line", ToySamples(100)));
  EXPECT_EQ(api.Wait("line").verdict_sample_count(), 100);
}

TEST_F(LimitsTest, CheckpointsThatFitOnlyOneAtATimeTakeTurns) {
  server.set_flags({"--threads", "3"});
  Restart();
  Cap();
  if (!capped) GTEST_SKIP() << "the memory could not be capped";
  constexpr int kSpareMib = 336;
  Shape shape{.rows = 100, .numeric_features = kMaxFeatures};
  while (Footprint::OfCheckpoint(shape).Bytes(1) >> 20 <= kSpareMib / 2) ++shape.classes;
  Samples samples(shape.rows);
  for (int row = 0; row < shape.rows; ++row) {
    samples[row].set_id(std::to_string(row));
    samples[row].set_label(std::to_string(row % shape.classes));
    samples[row].mutable_numbers()->Resize(kMaxFeatures, row % shape.classes + row / 1000.0);
  }
  for (const char* name : {"a", "deleted", "b"}) {
    Must(api.Create(name, "", NumericFeatures(kMaxFeatures)));
    Must(api.Add(name, samples));
  }
  Must(api.Call(&Stub::DeleteStation, "station: 'deleted'"));
  for (const char* name : {"a", "b"}) EXPECT_EQ(api.Wait(name).verdict_sample_count(), 100);
  EXPECT_LT(MemoryMib(server.pid(), "VmHWM"), kSpareMib * 3 / 4);
}

TEST_F(LimitsTest, StreamsOfAStation) {
  std::deque<SampleStream> streams;
  const auto open = [&] {
    streams.emplace_back(api).Send(MakeBatch("line", {}));
    return streams.back().NextAck();
  };
  for (int i = 0; i < kMaxStreamsPerStation; ++i) Must(open());
  EXPECT_TRUE(Fails(open(), Code::kResourceExhausted, "32 streams"));
  streams.pop_front();
  EXPECT_TRUE(Eventually([&] { return open().ok(); }));
}

TEST_F(LimitsTest, StreamsOfTheServer) {
  std::deque<SampleStream> streams;
  // A few more, since the probes below compete with them for the last places.
  for (int i = 0; i < kMaxStreams + 50; ++i) streams.emplace_back(api);
  EXPECT_TRUE(Eventually([&] { return absl::IsResourceExhausted(SampleStream(api).Close()); }));
  EXPECT_TRUE(api.Add("line", ToySamples(1)).ok());
  streams.clear();
  EXPECT_TRUE(Eventually([&] { return SampleStream(api).Close().ok(); }));
}

TEST_F(LimitsTest, SenderThatReadsNoAcksIsHeldBackAlone) {
  Must(api.Create("flood"));
  Api flooder(server.connection());
  SampleStream stream(flooder);
  EXPECT_LT(stream.Flood("flood"), 1000);
  EXPECT_TRUE(api.Add("line", ToySamples(100)).ok());
  EXPECT_EQ(api.Wait("line").verdict_sample_count(), 100);
}

TEST_F(LimitsTest, FloodOfUnaryCallsIsRefusedAndNotQueued) {
  // Another program's lock stalls the writer, as a slow disk would.
  Sql outsider(server.database(), SQLite::OPEN_READWRITE);
  outsider.Run("BEGIN IMMEDIATE");
  Samples samples = ToySamples(1);
  samples[0].set_lot(std::string(3 << 20, 'x'));
  std::atomic<bool> refused = false;
  std::vector<std::jthread> callers(24);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      if (Fails(api.Add("line", samples), Code::kResourceExhausted, "faster")) refused = true;
    });
  }
  EXPECT_TRUE(Eventually([&] { return refused.load(); }));
  outsider.Run("ROLLBACK");
  callers.clear();
  EXPECT_TRUE(api.Add("line", ToySamples(1)).ok());
}

TEST_F(LimitsTest, FrequentPingsAreNoOffence) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 20);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  const Cable cable(server.address());
  Api eager(
      grpc::CreateCustomChannel(cable.address(), grpc::InsecureChannelCredentials(), arguments));
  SampleStream stream(eager);
  stream.Send(MakeBatch("line", {}));
  Must(stream.NextAck());
  // The idle client now sends little but pings. By default the third would end the connection.
  constexpr int kPingBytes = 17;
  const int64_t before = cable.total_carried();
  ASSERT_TRUE(Eventually([&] { return cable.total_carried() >= before + 7 * kPingBytes; }));
  stream.Send(MakeBatch("line", {}));
  EXPECT_TRUE(stream.NextAck().ok());
}

}  // namespace
}  // namespace forewarn
