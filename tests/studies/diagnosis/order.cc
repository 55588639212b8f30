#include <fmt/core.h>

#include <set>

#include "server/estimation/votes.h"
#include "server/measure/evidence/drift.h"
#include "server/table/groups.h"
#include "tests/studies/diagnosis/studies.h"
#include "tests/support/campaign.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

bool WarnsOfOrder(const v1::Checkpoint& checkpoint) {
  return checkpoint.diagnosis().drift().significant() ||
         checkpoint.diagnosis().doubt() == v1::DOUBT_LABEL_BLOCKS;
}

bool IsTimeOrdered(const std::string& name) {
  const std::set<std::string> names = {"ai4i_2020",
                                       "bank_marketing",
                                       "cnc_tool_wear",
                                       "eeg_eye_state",
                                       "electricity",
                                       "gas_sensor_drift",
                                       "hydraulic_accumulator",
                                       "noaa_weather",
                                       "occupancy",
                                       "ozone_8hr",
                                       "secom",
                                       "seismic_bumps",
                                       "skab_pump",
                                       "steel_plant_load",
                                       "thyroid0387",
                                       "wall_robot"};
  return names.contains(name);
}

// The best learner's error on the samples that follow the planned ones.
double ErrorOnLaterSamples(const DataSet& data, int planned) {
  const Table table = TableOf(data);
  const Split split = SplitAt(FindGroups(table), planned);
  const auto all_trials = RunTrials(table, {&split, 1}, ClassicLearners(), {}, {}).value();
  double best = 1;
  for (const Trials& trials : all_trials) {
    best = std::min(best, Votes(table, {&split, 1}, trials).Decompose().error);
  }
  return best;
}

struct Outcomes {
  Tally false_stops;
  Tally false_promises;
  Tally warnings;

  void Add(const v1::Campaign& campaign, int planned, double truth) {
    const auto judge = [&](double target) {
      v1::Settings settings = ErrorTarget(target);
      settings.set_planned_samples(planned);
      return JudgeCampaign(campaign, settings);
    };
    const std::vector<v1::Checkpoint> reachable = judge(truth + 0.01);
    false_stops.Add(std::ranges::any_of(reachable, IsStop), 1);
    warnings.Add(std::ranges::any_of(reachable, WarnsOfOrder), 1);
    if (truth > 0.01) false_promises.Add(std::ranges::any_of(judge(truth - 0.01), IsGood), 1);
  }

  void Print(const std::string& name) const {
    fmt::print("| {} | {} | {} | {} |\n", name, Share(false_stops), Share(false_promises),
               Share(warnings));
  }
};

}  // namespace

void StudyDriftAlarms(const Corpus& corpus) {
  Tally short_campaigns;
  Tally long_campaigns;
  const auto warns = [](const DataSet& data, uint64_t seed, size_t sample_count) {
    const v1::Campaign campaign =
        MeasureCampaign(Slice(Shuffled(data, seed), 0, sample_count), "", Looks::kEveryBlock);
    return std::ranges::any_of(JudgeCampaign(campaign, v1::Settings()), WarnsOfOrder);
  };
  ForEachRealSet(corpus, [&](const DataSet& data) {
    short_campaigns.Add(warns(data, 1, 1000), 1);
    if (data.features.size() <= 5 && data.samples.size() >= 5000) {
      long_campaigns.Add(warns(data, 2, 5000), 1);
    }
  });
  fmt::print("| Shuffled campaigns | Ever warned |\n|---|---|\n");
  fmt::print("| every set, to 1,000 samples | {} |\n", Share(short_campaigns));
  fmt::print("| sets of up to 5 features, to 5,000 samples | {} |\n", Share(long_campaigns));
}

void StudyTimeOrder(const Corpus& corpus) {
  constexpr size_t kStretch = 3000;
  constexpr size_t kMostStretches = 3;
  fmt::print("| Data set | False STOP | False good verdict | Drift or blocks reported |\n");
  fmt::print("|---|---|---|---|\n");
  Outcomes all;
  ForEachRealSet(corpus, [&](const DataSet& data) {
    if (!IsTimeOrdered(data.name)) return;
    Outcomes own;
    const size_t stretches = std::clamp<size_t>(data.samples.size() / kStretch, 1, kMostStretches);
    for (size_t i = 0; i < stretches; ++i) {
      const DataSet stretch = Slice(data, i * data.samples.size() / stretches, kStretch);
      const int planned = stretch.samples.size() * 2 / 3 / kCheckpointStep * kCheckpointStep;
      const v1::Campaign campaign = MeasureCampaign(Slice(stretch, 0, planned));
      const double truth = ErrorOnLaterSamples(stretch, planned);
      own.Add(campaign, planned, truth);
      all.Add(campaign, planned, truth);
    }
    own.Print(data.name);
  });
  all.Print("all");
}

}  // namespace forewarn
