#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "proto/limits.h"
#include "server/measure/measure.h"
#include "tests/studies/labelling/coverage.h"
#include "tests/studies/labelling/line.h"
#include "tests/studies/labelling/studies.h"

namespace forewarn {
namespace {

constexpr int kRandomLabels = 2'000;
// Campaigns run on to here, so that one that needs a tenth more is seen to.
constexpr int kMostLabels = 2'200;
constexpr int kRandomCampaigns = 3;
constexpr int kSuggestedCampaigns = 2;
// On a flatter curve, any way of labelling reaches the goal early, and a ratio means nothing.
constexpr int kEarlyLabels = 500;
constexpr double kLeastRelativeGain = 0.05;

double RandomError(const Line& line, int count) {
  double sum = 0;
  for (int seed = 0; seed < kRandomCampaigns; ++seed) {
    const Labels pool = line.Pool(seed);
    const auto labels = std::span(pool).first(count);
    sum += line.Test(CheckpointFor(line.Measure(labels), {}, count), labels).error;
  }
  return sum / kRandomCampaigns;
}

// The recommended classifier's error after each hundred labels.
std::vector<double> RunSuggestedCampaign(const Line& line, int seed, Coverage& coverage) {
  Labels labels = line.Pool(seed);
  std::vector<Row> waiting = line.Waiting(seed);
  labels.resize(kCheckpointStep);

  std::vector<double> errors;
  std::vector<v1::Bounded> forecasts;
  v1::Checkpoint now;
  v1::Checkpoint planned;
  for (int size = kCheckpointStep; size <= kMostLabels; size += kCheckpointStep) {
    if (size > kCheckpointStep) line.LabelSuggestions(planned, waiting, labels, /*hunts=*/false);
    if (IsNeverSkipped(size)) {
      const v1::Measurement measurement = line.Measure(labels);
      now = CheckpointFor(measurement, {}, size);
      if (size % (2 * kCheckpointStep) == 0) coverage.AddCurrent(line, measurement, labels);
      planned = CheckpointFor(measurement, {}, kRandomLabels);
      if (planned.verdict() != v1::VERDICT_TOO_EARLY) forecasts.push_back(planned.best_error());
    }
    errors.push_back(line.Test(now, labels).error);
  }
  for (const v1::Bounded& forecast : forecasts) {
    coverage.Add("Final error", forecast.lower(), forecast.upper(),
                 errors[kRandomLabels / kCheckpointStep - 1]);
  }
  return errors;
}

// The first size at which the curve, smoothed so that one lucky fit does not decide, meets the
// goal.
std::optional<int> LabelsToReach(double goal, std::span<const double> errors) {
  for (size_t i = 0; i < errors.size(); ++i) {
    const size_t first = i == 0 ? 0 : i - 1;
    const size_t end = i == 0 ? 1 : std::min(errors.size(), i + 2);
    if (std::accumulate(&errors[first], errors.data() + end, 0.0) <= goal * (end - first)) {
      return (i + 1) * kCheckpointStep;
    }
  }
  return std::nullopt;
}

}  // namespace

void StudySuggestions(const std::filesystem::path& corpus, bool tuning) {
  fmt::print(
      "| Set | Random, 500 | Random, 2,000 | Suggested, 2,000 | Labels for the same error |\n"
      "|---|--:|--:|--:|--:|\n");
  Coverage coverage;
  Tally log_savings;
  int unreached = 0;
  ForEachLine(corpus, tuning, [&](const Line& line) {
    std::vector<double> errors(kMostLabels / kCheckpointStep);
    for (int seed = 0; seed < kSuggestedCampaigns; ++seed) {
      std::ranges::transform(
          errors, RunSuggestedCampaign(line, seed, coverage), errors.begin(),
          [](double sum, double error) { return sum + error / kSuggestedCampaigns; });
    }
    const double early = RandomError(line, kEarlyLabels);
    const double goal = RandomError(line, kRandomLabels);
    const std::optional<int> needed = LabelsToReach(goal, errors);
    const bool flat = goal >= (1 - kLeastRelativeGain) * early;
    fmt::print("| {} | {:.2f}% | {:.2f}% | {:.2f}% | {}{} |\n", line.data().name, 100 * early,
               100 * goal, 100 * errors[kRandomLabels / kCheckpointStep - 1],
               needed ? std::to_string(*needed) : "over 2,200", flat ? " (flat)" : "");
    if (flat) return;
    unreached += !needed;
    // One that never got there counts as taking twice as many.
    log_savings.Add(std::log(1.0 * kRandomLabels / needed.value_or(2 * kRandomLabels)), 1);
  });
  fmt::print("\n{:.2f} times fewer labels on {} sets; {} took over a tenth more.\n",
             std::exp(log_savings.rate()), log_savings.total, unreached);
  coverage.Print();
}

}  // namespace forewarn
