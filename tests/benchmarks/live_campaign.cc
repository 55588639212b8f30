#include <algorithm>
#include <array>
#include <cmath>

#include "fmt/format.h"
#include "server/calibration/calibrate.h"
#include "server/measure/extension.h"
#include "server/measure/measure.h"
#include "server/verdict/checkpoint.h"
#include "tests/benchmarks/learner_benchmark.h"
#include "tests/weka/corpus.h"
#include "tests/weka/weka.h"

namespace forewarn {
namespace {

constexpr int kCampaignSize = 10'000;
// WEKA is timed at these sizes, on one of a decomposition's fits.
constexpr std::array kTimedSizes = {300, 1'000, 3'000, kCampaignSize};

// Makes every checkpoint, as a server does for a station that it keeps up with.
void RunCampaign(const DataFile& data) {
  v1::Settings settings;
  settings.set_planned_samples(kCampaignSize);
  Table table(data.features);
  v1::Measurement base;
  for (int size = kCheckpointStep; size <= kCampaignSize; size += kCheckpointStep) {
    table.Append(std::span(data.samples).subspan(table.row_count(), kCheckpointStep));
    std::optional<v1::Measurement> measurement;
    if (BaseSize(size) < size) measurement = Extend(base, table, settings, {}).value();
    if (!measurement) measurement = Measure(table, settings, {}).value();
    if (BaseSize(size) == size) base = *measurement;
    static_cast<void>(MakeCheckpoint(*measurement, settings, ShippedCalibration()).value());
  }
}

// WEKA's time for a decomposition at every checkpoint, as a power of the size between timed ones.
double WekaSeconds(std::span<const std::filesystem::path> jobs) {
  std::array<double, kTimedSizes.size()> seconds = {};
  for (size_t i = 0; i < seconds.size(); ++i) {
    for (const LearnerKind& learner : ClassicLearners()) {
      seconds[i] += 2 * kDefaultRepeats * ReadWekaResult(jobs[i], learner.name).cpu_seconds;
    }
  }
  double total = 0;
  size_t above = 1;
  for (int size = kCheckpointStep; size <= kCampaignSize; size += kCheckpointStep) {
    if (size > kTimedSizes[above]) ++above;
    const double share = std::log(1.0 * size / kTimedSizes[above - 1]) /
                         std::log(1.0 * kTimedSizes[above] / kTimedSizes[above - 1]);
    total += seconds[above - 1] * std::pow(seconds[above] / seconds[above - 1], share);
  }
  return total;
}

}  // namespace

void CompareLiveCampaigns(const Benchmark& benchmark) {
  fmt::print("| Set | WEKA, s | Forewarn, s | Speed-up |\n|---|--:|--:|--:|\n");
  std::vector<double> ratios;
  for (const std::string& set : benchmark.sets) {
    const DataFile data = ReadShuffledSet(benchmark.corpus, set, kCampaignSize).value();
    if (data.samples.size() < kCampaignSize) continue;
    // The first job is a whole decomposition, which warms the JVM.
    const Workload warm_up(benchmark, set);
    std::vector jobs = {WriteWekaJob(benchmark.work, warm_up.table, warm_up.splits)};
    for (const int size : kTimedSizes) {
      const Workload workload(MakeTable(data.features, std::span(data.samples).first(size)));
      jobs.push_back(
          WriteWekaJob(benchmark.work, workload.table, std::span(workload.splits).first(1)));
    }
    if (const absl::Status status = RunWekaJobs(jobs); !status.ok()) {
      throw absl::BadStatusOrAccess(status);
    }
    const double weka = WekaSeconds(std::span(jobs).subspan(1));
    const double ours = Time([&] { RunCampaign(data); }).cpu_seconds;
    ratios.push_back(weka / ours);
    fmt::print("| {} | {:.0f} | {:.1f} | {:.0f}× |\n", set, weka, ours, ratios.back());
  }
  fmt::print("| Geometric mean | | | **{:.0f}×** |\n", GeometricMean(ratios));
}

}  // namespace forewarn
