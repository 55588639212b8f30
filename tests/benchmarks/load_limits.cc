// The stated limits, really reached, and the memory that large stations take.

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <functional>
#include <random>
#include <thread>

#include "proto/limits.h"
#include "server/measure/learner_choice.h"
#include "server/measure/measure.h"
#include "server/stations/memory/allocation.h"
#include "server/stations/memory/footprint.h"
#include "tests/benchmarks/load.h"
#include "tests/service/api.h"
#include "tests/support/server_process.h"

namespace forewarn {
namespace {

constexpr double kMib = 1 << 20;

std::vector<v1::Feature> FeaturesOf(const Shape& shape) {
  std::vector<v1::Feature> features =
      NumericFeatures(shape.numeric_features + shape.nominal_features);
  for (int i = 0; i < shape.nominal_features; ++i) features[i].set_type(v1::FEATURE_TYPE_NOMINAL);
  return features;
}

// All numbers are distinct, which takes the most memory, and one label in ten is random.
Samples SamplesOf(const Shape& shape, int begin, int end) {
  std::mt19937_64 random(begin);
  std::uniform_real_distribution<double> unit;
  Samples samples;
  for (int row = begin; row < end; ++row) {
    v1::Sample& sample = samples.emplace_back();
    sample.set_id(fmt::format("{:032}", row));
    sample.set_part(sample.id());
    const double signal = unit(random);
    for (int i = 0; i < shape.numeric_features; ++i) {
      sample.add_numbers(i % 4 == 0 ? signal + unit(random) / 50 : unit(random));
    }
    for (int i = 0; i < shape.nominal_features; ++i) {
      const int values = shape.nominal_values / shape.nominal_features;
      sample.add_categories(
          std::to_string(static_cast<int>(values * (i == 0 ? signal : unit(random)))));
    }
    sample.set_label(
        std::to_string(static_cast<int>(shape.classes * (row % 10 == 0 ? unit(random) : signal))));
  }
  return samples;
}

// How far this process's resident memory rises, in bytes.
double PeakBytes(const std::function<void()>& work) {
  ReturnFreedMemory();
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
  const double before = MemoryMib(getpid(), "VmRSS");
  work();
  return (MemoryMib(getpid(), "VmHWM") - before) * kMib;
}

void ExpectRefusal(const std::function<std::string()>& attempt) {
  const Clock::time_point start = Clock::now();
  const std::string reason = attempt();
  if (reason.find("limit") == std::string::npos) throw std::runtime_error("not refused: " + reason);
  fmt::print("  one more, in {:.0f} ms: {}\n", 1000 * SecondsSince(start), reason);
}

// Fills a station, and has one more sample refused after `change`.
void Fill(ServerProcess& server, const Shape& shape, const std::function<void(Samples&)>& change,
          rlim_t cap_gib = 1) {
  const rlimit cap{cap_gib << 30, RLIM_INFINITY};
  prlimit(server.pid(), RLIMIT_DATA, &cap, nullptr);
  Api api(server.connection());
  Must(api.Create("line", "", FeaturesOf(shape)));
  const Clock::time_point start = Clock::now();
  const int step =
      std::min(kMaxBatchSamples, 200'000 / (shape.numeric_features + shape.nominal_features));
  for (int row = 0; row < shape.rows; row += step) {
    const Samples samples = SamplesOf(shape, row, std::min(shape.rows, row + step));
    if (Must(api.Add("line", samples)).accepted_count() != std::ssize(samples)) std::abort();
  }
  const v1::Station station = api.Get("line");
  fmt::print(
      "{} samples, {} features, {} labels: {:.1f} s, {:.0f} MiB of memory and {:.0f} on disk\n",
      station.sample_count(), station.features_size(), station.labels_size(), SecondsSince(start),
      MemoryMib(server.pid(), "VmHWM"),
      static_cast<double>(std::filesystem::file_size(server.database())) / kMib);
  Samples more = SamplesOf(shape, shape.rows, shape.rows + 1);
  change(more);
  ExpectRefusal([&] { return Must(api.Add("line", more)).rejections().at(0).reason(); });
}

void FillAlone(const Shape& shape, const std::function<void(Samples&)>& change) {
  ServerProcess server({"--threads", "1"});
  Fill(server, shape, change);
}

void TryMostValues() {
  const Shape shape{.rows = kMaxValues / 2000, .numeric_features = 2000, .classes = 64};
  ServerProcess server({"--threads", "1"});
  Fill(server, shape, [](Samples&) {});
  Api api(server.connection());
  Must(api.Create("other"));
  Time("  another station's first verdict", 1, [&] {
    Must(api.Add("other", ToySamples(100)));
    api.Wait("other");
  });
  Time("  SIGTERM", 1, [&] { server.Stop(); });
  Time("  start", 1, [&] { server.Start(); });
  fmt::print("  memory then: {:.0f} MiB\n", MemoryMib(server.pid(), "VmHWM"));
}

}  // namespace

// The most samples and the most values at once, on two threads.
void BenchmarkLargest() {
  const Shape shape{
      .rows = kMaxSamples, .numeric_features = kMaxValues / kMaxSamples, .classes = 2};
  ServerProcess server({"--threads", "2"});
  Fill(
      server, shape, [](Samples&) {}, /*cap_gib=*/8);
  Api api(server.connection());
  const Clock::time_point start = Clock::now();
  while (api.Get("line").verdict_sample_count() < shape.rows) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  fmt::print("  its verdict {:.0f} s later, with a peak of {:.0f} MiB\n", SecondsSince(start),
             MemoryMib(server.pid(), "VmHWM"));
}

void BenchmarkLimits() {
  FillAlone({.rows = kMaxSamples, .numeric_features = 4, .classes = 2}, [](Samples&) {});
  FillAlone({.rows = 2000, .numeric_features = kMaxFeatures, .classes = kMaxLabels},
            [](Samples& more) { more[0].set_label("new"); });
  FillAlone(
      {.rows = 30'000, .nominal_features = 100, .nominal_values = kMaxNominalValues, .classes = 2},
      [](Samples& more) { more[0].set_categories(0, "new"); });
  {
    ServerProcess server;
    Api api(server.connection());
    for (int i = 0; i < kMaxStations; ++i) Must(api.Create(std::to_string(i)));
    fmt::print("{} stations: {:.0f} MiB\n", kMaxStations, MemoryMib(server.pid(), "VmHWM"));
    ExpectRefusal([&] { return api.Create("more").ToString(); });
  }
  TryMostValues();
}

void BenchmarkMemory() {
  // With threads.
  const std::vector<std::pair<Shape, int>> runs = {
      {{.rows = 1000, .numeric_features = 2000, .classes = 2}, 1},
      {{.rows = 8000, .numeric_features = 250, .classes = 2}, 1},
      {{.rows = 8000, .numeric_features = 250, .classes = 2}, 4},
      {{.rows = 500, .numeric_features = 2000, .classes = 64}, 1},
      {{.rows = 1000, .numeric_features = 500, .classes = 2, .settings = WithAllLearners()}, 1},
      {{.rows = 22'600, .numeric_features = 4, .classes = 2}, 1},
      {{.rows = 5700, .numeric_features = 4, .classes = 128}, 1},
      {{.rows = 4000, .nominal_features = 500, .nominal_values = 2000, .classes = 2}, 1},
      {{.rows = 2000, .nominal_features = 10, .nominal_values = 10'000, .classes = 64}, 1},
  };
  fmt::print(
      "rows, numeric, nominal, nominal values, classes, threads: measured and allowed MiB\n");
  for (const auto& run : runs) {
    const Shape& shape = run.first;
    const int threads = run.second;
    v1::Settings settings = shape.settings;
    settings.set_good_label("0");
    const std::clock_t start = std::clock();
    const double peak = PeakBytes([&] {
      Table table(FeaturesOf(shape));
      for (int row = 0; row < shape.rows; row += 100) {
        table.Append(SamplesOf(shape, row, row + 100));
      }
      Must(Measure(table, settings, {.threads = threads, .stop = {}}));
    });
    fmt::print("{}, {}, {}, {}, {}{}, {}: {:.1f} and {:.1f}, in {:.0f} CPU seconds\n", shape.rows,
               shape.numeric_features, shape.nominal_features, shape.nominal_values, shape.classes,
               settings.rbf_svm() ? " with rbf_svm" : "", threads, peak / kMib,
               static_cast<double>(Footprint::OfCheckpoint(shape).Bytes(threads)) / kMib,
               static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
}

}  // namespace forewarn
