#include <algorithm>
#include <fstream>
#include <map>

#include "fmt/format.h"
#include "server/estimation/votes.h"
#include "tests/benchmarks/learner_benchmark.h"
#include "tests/weka/weka.h"

namespace forewarn {
namespace {

namespace fs = std::filesystem;

// One learner's CPU seconds, set by set.
struct Times {
  std::vector<double> weka;
  std::vector<double> ours;
};

void PrintLearner(std::string_view learner, const Times& times,
                  const std::vector<std::string>& sets) {
  std::vector<double> ratios(sets.size());
  std::ranges::transform(times.weka, times.ours, ratios.begin(), std::divides());
  const auto worst = std::ranges::min_element(ratios);
  fmt::print("| `{}` | {:.0f} | {:.1f} | {:.1f}× | {:.1f}× ({}) |\n", learner,
             1000 * GeometricMean(times.weka), 1000 * GeometricMean(times.ours),
             GeometricMean(ratios), *worst, sets[worst - ratios.begin()]);
}

}  // namespace

void CompareWithWeka(const Benchmark& benchmark) {
  std::vector<Workload> workloads;
  std::vector<fs::path> warm_ups;
  std::vector<fs::path> jobs;
  for (const std::string& set : benchmark.sets) {
    const Workload& workload = workloads.emplace_back(benchmark, set);
    // Before any timing, the JVM has run every learner on four splits of every set.
    warm_ups.push_back(
        WriteWekaJob(benchmark.work, workload.table, std::span(workload.splits).first(4)));
    jobs.push_back(WriteWekaJob(benchmark.work, workload.table, workload.splits));
  }
  warm_ups.insert(warm_ups.end(), jobs.begin(), jobs.end());
  if (const absl::Status status = RunWekaJobs(warm_ups); !status.ok()) {
    throw absl::BadStatusOrAccess(status);
  }

  fmt::print(
      "| Set | Features | Classes | WEKA, s | `forewarn decompose`, s | Speed-up |\n"
      "|---|--:|--:|--:|--:|--:|\n");
  std::ofstream for_peers(benchmark.work / "ours.tsv");
  std::map<std::string_view, Times> times;
  std::vector<double> ratios;
  for (size_t set = 0; set < jobs.size(); ++set) {
    const Workload& workload = workloads[set];
    double weka_total = 0;
    for (const LearnerKind& learner : ClassicLearners()) {
      Trials trials;
      const double ours = TypicalTime([&] { trials = workload.Run({&learner, 1})[0]; }).cpu_seconds;
      const double weka = ReadWekaResult(jobs[set], learner.name).cpu_seconds;
      times[learner.name].ours.push_back(ours);
      times[learner.name].weka.push_back(weka);
      weka_total += weka;
      for_peers << fmt::format("{}\t{}\t{}\t{}\t{}\n", benchmark.sets[set],
                               jobs[set].filename().string(), learner.name, ours,
                               Votes(workload.table, workload.splits, trials).Decompose().error);
    }
    const Usage command = Typical([&] {
      return TimeCli({"decompose", jobs[set] / "data.arff", "--threads", "1"});
    });
    ratios.push_back(weka_total / command.cpu_seconds);
    fmt::print("| {} | {} | {} | {:.2f} | {:.3f} | {:.1f}× |\n", benchmark.sets[set],
               workload.table.features().size(), workload.table.class_count(), weka_total,
               command.cpu_seconds, ratios.back());
  }
  fmt::print("| Geometric mean | | | | | **{:.1f}×** |\n\n", GeometricMean(ratios));

  fmt::print(
      "| Learner | WEKA, ms | Forewarn, ms | Speed-up, geometric mean | Least |\n"
      "|---|--:|--:|--:|--:|\n");
  for (const LearnerKind& learner : ClassicLearners()) {
    PrintLearner(learner.name, times[learner.name], benchmark.sets);
  }
}

}  // namespace forewarn
