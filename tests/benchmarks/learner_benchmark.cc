#include "tests/benchmarks/learner_benchmark.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <map>
#include <utility>

#include "absl/time/clock.h"
#include "fmt/format.h"
#include "server/table/groups.h"
#include "tests/weka/corpus.h"

namespace forewarn {

Workload::Workload(Table rows, int repeats)
    : table(std::move(rows)), splits(BlockSplits(FindGroups(table), /*seed=*/0, repeats)) {}

Workload::Workload(const Benchmark& benchmark, const std::string& set)
    : Workload(MakeTable(ReadShuffledSet(benchmark.corpus, set, kBenchmarkRows).value())) {}

std::vector<Trials> Workload::Run(std::span<const LearnerKind> learners, int threads) const {
  return RunTrials(table, splits, learners, {}, {.threads = threads, .stop = {}}).value();
}

Usage Time(const std::function<void()>& work) {
  const absl::Time start = absl::Now();
  const std::clock_t cpu_start = std::clock();
  work();
  return {absl::ToDoubleSeconds(absl::Now() - start),
          static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC};
}

Usage Typical(const std::function<Usage()>& run) {
  std::array runs = {run(), run(), run()};
  std::ranges::sort(runs, {}, &Usage::wall_seconds);
  return runs[1];
}

Usage TimeCli(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), FOREWARN_CLI);
  return RunCommand(std::move(arguments)).value();
}

double GeometricMean(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / values.size());
}

}  // namespace forewarn

int main(int argc, char** argv) {
  using forewarn::Benchmark;
  const std::map<std::string, void (*)(const Benchmark&)> parts = {
      {"weka", forewarn::CompareWithWeka},         {"threads", forewarn::CompareThreads},
      {"classes", forewarn::CompareClassCounts},   {"checkpoints", forewarn::CompareCheckpoints},
      {"append", forewarn::CompareAppending},      {"rows", forewarn::CompareRowCounts},
      {"missing", forewarn::CompareMissingShares}, {"wide", forewarn::TimeEmbeddings},
      {"live", forewarn::CompareLiveCampaigns}};
  if (argc < 4 || !parts.contains(argv[1])) {
    fmt::print(stderr,
               "usage: learner_benchmark PART CORPUS_FOLDER WORK_FOLDER [SET...]\n"
               "The parts are weka, live, threads, classes, checkpoints, append, rows, missing and "
               "wide.\n");
    return 2;
  }
  Benchmark benchmark{argv[2], argv[3], {argv + 4, argv + argc}};
  // Narrow, wide, nominal, incomplete and many-class sets that the learners were not tuned on.
  if (benchmark.sets.empty()) {
    benchmark.sets = {"wilt",     "magic",     "wall_robot",     "gas_sensor_drift", "secom",
                      "mushroom", "connect_4", "bank_marketing", "pendigits",        "texture"};
  }
  parts.at(argv[1])(benchmark);
}
