// Measures how the verdicts hold on lines with rare defects, repeated shots, operators and drift.
#include <fmt/core.h>

#include <cstdlib>
#include <map>

#include "common/random.h"
#include "tests/studies/corpus.h"
#include "tests/studies/diagnosis/studies.h"
#include "tests/support/campaign.h"
#include "tests/support/scenarios.h"

namespace forewarn {

void ForEachRealSet(const Corpus& corpus, const std::function<void(const DataSet&)>& visit) {
  const absl::Status status = ForEachUnsealedSet(corpus, [&](const DataSet& data) {
    visit(data);
    return absl::OkStatus();
  });
  if (status.ok()) return;
  fmt::print(stderr, "{}\n", status.ToString());
  std::exit(1);
}

DataSet Slice(const DataSet& data, size_t first, size_t count) {
  const auto rest = std::span(data.samples).subspan(first);
  const auto kept = rest.first(std::min(count, rest.size()));
  return {data.name, data.family, data.features, {kept.begin(), kept.end()}};
}

DataSet Shuffled(DataSet data, uint64_t seed) {
  Random(seed).Shuffle(data.samples);
  return data;
}

std::string Share(Tally tally) {
  return fmt::format("{} of {} ({:.1f}%)", tally.count, tally.total, 100 * tally.rate());
}

void StudyScenarios(const Corpus& /*corpus*/) {
  // The tests, which the code was developed against, use the smallest seeds.
  constexpr uint64_t kFirstSeed = 3000;
  constexpr int kDraws = 40;
  fmt::print("| Line | Failure | Campaigns | Allowed |\n|---|---|---|---|\n");
  for (const Scenario& scenario : Scenarios()) {
    Tally failures;
    for (int draw = 0; draw < kDraws; ++draw) {
      failures.Add(scenario.fails(kFirstSeed + draw, 1000), 1);
    }
    fmt::print("| {} | {} | {} | {}% |\n", scenario.name, scenario.failure, Share(failures),
               100 * scenario.allowance);
  }
}

}  // namespace forewarn

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const forewarn::Corpus&)> studies = {
      {"scenarios", forewarn::StudyScenarios}, {"suspects", forewarn::StudySuspects},
      {"drift", forewarn::StudyDriftAlarms},   {"alarms", forewarn::StudyAlarms},
      {"limits", forewarn::StudyLimits},       {"tuning", forewarn::StudyLimitsForTuning}};
  if (argc < 3 || argc > 4 || !studies.contains(argv[1])) {
    fmt::print(stderr,
               "usage: diagnosis_study scenarios|suspects|drift|alarms|limits|tuning "
               "CORPUS_FOLDER [CACHE_FOLDER]\n"
               "Empty the cache after any change to what a checkpoint measures.\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (argc == 4) forewarn::CacheCampaignsIn(argv[3]);
  studies.at(argv[1])(argv[2]);
  return 0;
}
