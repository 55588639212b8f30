#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <functional>
#include <map>

#include "tests/benchmarks/load.h"
#include "tests/service/api.h"

namespace forewarn {

std::string Spread(std::vector<double> seconds) {
  if (seconds.empty()) return "no timings";
  std::ranges::sort(seconds);
  const auto at = [&](size_t percent) {
    return 1000 * seconds[(seconds.size() * percent - 1) / 100];
  };
  return fmt::format("{} timings, median {:.2f} ms, p99 {:.2f} ms, max {:.2f} ms", seconds.size(),
                     at(50), at(99), at(100));
}

void Time(const std::string& name, int repeats, const std::function<void()>& call) {
  std::vector<double> seconds;
  for (int i = 0; i < repeats; ++i) {
    const Clock::time_point start = Clock::now();
    call();
    seconds.push_back(SecondsSince(start));
  }
  fmt::print("{}: {}\n", name, Spread(seconds));
}

Simulation SimulateLine(int sample_count, int feature_count) {
  SimulationOptions options;
  options.sample_count = sample_count;
  options.feature_count = feature_count;
  options.rule_set = 3;
  options.operator_noise = 0.1;
  return Must(Simulate(options));
}

}  // namespace forewarn

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> parts = {
      {"ingest", forewarn::BenchmarkIngest},       {"latency", forewarn::BenchmarkLatency},
      {"calls", forewarn::BenchmarkCalls},         {"large", forewarn::BenchmarkLargeStations},
      {"largest", forewarn::BenchmarkLargest},     {"limits", forewarn::BenchmarkLimits},
      {"memory", forewarn::BenchmarkMemory},       {"plant", forewarn::BenchmarkPlant},
      {"predict", forewarn::BenchmarkPredictions}, {"soak", [] { forewarn::Soak(30); }}};
  const std::vector<std::string> names(argv + 1, argv + argc);
  if (names.empty() ||
      !std::ranges::all_of(names, [&](auto& name) { return parts.contains(name); })) {
    fmt::print(stderr,
               "usage: load-benchmark "
               "(ingest|latency|calls|large|largest|limits|memory|plant|predict|soak)...\n");
    return 1;
  }
  // Each simulated station has a connection of its own.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const std::string& name : names) parts.at(name)();
}
