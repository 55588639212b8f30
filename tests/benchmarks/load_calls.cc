#include <fmt/core.h>

#include <future>
#include <random>
#include <thread>

#include "server/rpc/server.h"
#include "tests/benchmarks/load.h"
#include "tests/service/api.h"
#include "tests/support/server_process.h"

namespace forewarn {
namespace {

// Streams copies of the samples under new IDs without waiting for acks, and gives the seconds until
// the last ack.
double Pour(Api& api, const std::string& station, const Simulation& line, int count,
            bool random_ids = false) {
  constexpr int kBatchSize = 100;
  const Clock::time_point start = Clock::now();
  SampleStream stream(api);
  const std::jthread sender([&] {
    std::mt19937_64 random(1);
    for (int sent = 0; sent < count;) {
      v1::Batch batch = MakeBatch(station, {});
      for (const v1::Feature& feature : line.features) batch.add_numeric_features(feature.name());
      for (int i = 0; i < kBatchSize; ++i, ++sent) {
        v1::Sample& sample = *batch.add_samples() = line.samples[sent % line.samples.size()];
        sample.set_id(fmt::format("{:016x}", random_ids ? random() : sent));
      }
      stream.Send(std::move(batch));
    }
  });
  for (int accepted = 0; accepted < count; accepted += kBatchSize) {
    if (Must(stream.NextAck()).accepted_count() != kBatchSize) std::abort();
  }
  return SecondsSince(start);
}

}  // namespace

void BenchmarkIngest() {
  constexpr int kCount = 100'000;
  const Simulation line = SimulateLine(2000, 74);
  for (const bool random_ids : {false, true}) {
    ServerProcess server;
    Api api(server.connection());
    Must(api.Create("line", "", line.features));
    const double seconds = Pour(api, "line", line, kCount, random_ids);
    fmt::print(
        "ingest, 74 features, batches of 100, {} IDs, checkpoints running: {:.0f} samples/s\n",
        random_ids ? "random" : "ascending", kCount / seconds);
  }

  ServerProcess server;
  Api api(server.connection());
  Must(api.Create("flood", "", line.features));
  Must(api.Create("line", "", line.features));
  const std::future<void> flood = std::async(std::launch::async, [&] {
    Api flooder(server.connection());
    Pour(flooder, "flood", line, kCount);
  });
  std::vector<double> acks;
  while (flood.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready) {
    const Clock::time_point start = Clock::now();
    Must(api.Add("line", {line.samples[acks.size() % line.samples.size()]}));
    acks.push_back(SecondsSince(start));
  }
  fmt::print("one-sample ack while another station floods: {}\n", Spread(acks));
}

void BenchmarkLatency() {
  constexpr int kBusyStations = 20;
  ServerProcess server;
  Api api(server.connection());
  const Simulation line = SimulateLine(5000, 74);
  for (int i = 0; i < kBusyStations; ++i) {
    Must(api.Create(fmt::format("busy{}", i), "", line.features));
    Must(api.Add(fmt::format("busy{}", i), line.samples));
  }
  Must(api.Create("line", "", line.features));
  SampleStream stream(api);
  std::vector<double> acks;
  std::vector<double> statuses;
  for (int i = 0; i < 1000; ++i) {
    Clock::time_point start = Clock::now();
    stream.Send(MakeBatch("line", {line.samples[i]}));
    Must(stream.NextAck());
    acks.push_back(SecondsSince(start));
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    start = Clock::now();
    Must(api.Call(&Stub::ListStations, v1::ListStationsRequest()));
    statuses.push_back(SecondsSince(start));
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  const bool busy = api.Get("busy0").checkpoint_state() == v1::CHECKPOINT_STATE_PENDING;
  fmt::print("the cores were {}busy with checkpoints to the end\n", busy ? "" : "NOT ");
  fmt::print("one-sample ack: {}\nstatus of 21 stations: {}\n", Spread(acks), Spread(statuses));
}

void BenchmarkCalls() {
  Time("start and stop in process", 10, [] { Must(Server::Start({})); });
  Time("first start of a server", 3, [] { const ServerProcess fresh; });
  ServerProcess server;
  Api api(server.connection());
  const Simulation line = SimulateLine(1000, 17);
  int created = 0;
  Time("CreateStation", 1000,
       [&] { Must(api.Create(std::to_string(created++), "", line.features)); });
  Time("ListStations, 1,000", 20, [&] { Must(api.Call(&Stub::ListStations, "")); });
  Time("AddSamples, 1,000", 1, [&] { Must(api.Add("0", line.samples)); });
  Time("ten checkpoints", 1, [&] { api.Wait("0"); });
  Time("GetStation", 100, [&] { api.Get("0"); });
  Time("ListCheckpoints, 10", 20, [&] { Must(api.Call(&Stub::ListCheckpoints, "station: '0'")); });
  Time("ListSamples, 1,000", 20, [&] { api.Export("0"); });
  Time("CompareLearners", 20, [&] {
    Must(api.Call(&Stub::CompareLearners,
                  "station: '0' first_learner: 'svm' second_learner: 'ridor'"));
  });
  Time("UpdateStation, with ten new forecasts", 10, [&] {
    Must(api.Call(&Stub::UpdateStation,
                  fmt::format("station: '0' settings {{ planned_samples: {} }}", ++created)));
  });
  Time("GetCalibration", 20, [&] { Must(api.Call(&Stub::GetCalibration, "")); });
  Time("Backup", 3, [&] { Must(api.Backup()); });
}

void BenchmarkLargeStations() {
  for (const auto& [count, width] : {std::pair{200'000, 74}, std::pair{20'000, 2000}}) {
    Simulation line = SimulateLine(2000, 74);
    for (int i = 74; i < width; ++i) {
      line.features.push_back(line.features[0]);
      line.features.back().set_name(std::to_string(i));
      for (v1::Sample& sample : line.samples) sample.add_numbers(sample.numbers(i % 74) + i);
    }
    ServerProcess server;
    Api api(server.connection());
    Must(api.Create("line", "", line.features));
    fmt::print("{} samples of {} features, checkpoints running\n  ingest: {:.2f} s\n", count, width,
               Pour(api, "line", line, count));
    Time("  ListSamples, all", 1, [&] { api.Export("line"); });
    Time("  Backup", 1, [&] { Must(api.Backup()); });
    Time("  CorrectSamples", 1, [&] {
      Must(api.Call(
          &Stub::CorrectSamples,
          "station: 'line' corrections { sample_id: '0000000000000001' retracted: true }"));
    });
    fmt::print("  peak memory: {:.0f} MiB\n", MemoryMib(server.pid(), "VmHWM"));
    Time("  SIGTERM", 1, [&] { server.Stop(); });
    Time("  start", 1, [&] { server.Start(); });
    api = Api(server.connection());
    Time("  DeleteStation", 1, [&] { Must(api.Call(&Stub::DeleteStation, "station: 'line'")); });
  }
}

}  // namespace forewarn
