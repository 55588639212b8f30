#include <fmt/core.h>

#include <string>
#include <thread>
#include <vector>

#include "tests/benchmarks/load.h"
#include "tests/service/api.h"
#include "tests/support/server_process.h"

namespace forewarn {

// One part at a time, with every learner, while other stations keep all cores training.
void BenchmarkPredictions() {
  constexpr int kSampleCount = 5000;
  constexpr int kCalls = 500;
  constexpr int kBusyStations = 40;
  ServerProcess server;
  Api api(server.connection());
  const Simulation line = SimulateLine(kSampleCount + kCalls, 74);
  const Samples known = Slice(line.samples, 0, kSampleCount);
  Must(api.Create("line", "", line.features));
  Must(api.Add("line", known));
  const auto predict = [&](const std::string& learner, int part) {
    v1::PredictRequest request;
    *request.mutable_batch() = MakeBatch("line", {line.samples[kSampleCount + part]});
    request.set_learner(learner);
    Must(api.Call(&Stub::Predict, request));
  };
  const v1::Station station = api.Wait("line");
  const auto& learners = station.checkpoints().rbegin()->ranking();
  for (const std::string& learner : learners) {
    const Clock::time_point start = Clock::now();
    predict(learner, 0);
    fmt::print("first prediction, with training, {}: {:.2f} s\n", learner, SecondsSince(start));
  }

  for (int i = 0; i < kBusyStations; ++i) {
    Must(api.Create(fmt::format("busy{}", i), "", line.features));
    Must(api.Add(fmt::format("busy{}", i), known));
  }
  for (const std::string& learner : learners) {
    std::vector<double> seconds;
    for (int part = 0; part < kCalls; ++part) {
      const Clock::time_point start = Clock::now();
      predict(learner, part);
      seconds.push_back(SecondsSince(start));
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    fmt::print("one part while all cores train, {}: {}\n", learner, Spread(seconds));
  }
  const bool busy =
      !Must(api.Call(&Stub::WaitForCheckpoints,
                     fmt::format("station: 'busy{}' timeout_seconds: 0.01", kBusyStations - 1)))
           .done();
  fmt::print("the cores were {} at the end\n", busy ? "still busy" : "IDLE");
}

}  // namespace forewarn
