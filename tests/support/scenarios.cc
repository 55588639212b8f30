#include "tests/support/scenarios.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "server/measure/measure.h"
#include "tests/support/campaign.h"
#include "tests/support/known_floors.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

constexpr char kGood[] = "class0";
constexpr char kCareless[] = "op2";

// From 2 to 6 features, by the seed.
DataSet TwoClasses(double defect_share, double gap, int sample_count, uint64_t seed) {
  return Clusters({1 - defect_share, defect_share}, 2 + seed % 5, gap,
                  {.sample_count = sample_count, .seed = seed});
}

bool EverGood(const v1::Campaign& campaign, std::initializer_list<v1::Settings> all_settings) {
  return std::ranges::any_of(all_settings, [&](const v1::Settings& settings) {
    return std::ranges::any_of(JudgeCampaign(campaign, settings), IsGood);
  });
}

template <Shots kShots>
bool ShotsFool(uint64_t seed, int sample_count) {
  const int shots = 3 + seed % 3;
  const DataSet parts = TwoClasses(0.5, 0, sample_count / shots + 1, seed);
  return EverGood(MeasureCampaign(RepeatShots(parts, kShots, shots, seed)),
                  {v1::Settings(), ErrorTarget(0.1), ErrorTarget(0.4)});
}

// Half of the samples are made from the 3% that are defective.
template <Oversampling kHow>
bool OversamplingFools(uint64_t seed, int sample_count) {
  const int made = sample_count / 2;
  DataSet data =
      Clusters({1}, 4 + seed % 9, 0, {.sample_count = sample_count - made, .seed = seed});
  for (v1::Sample& sample : std::span(data.samples).first(sample_count * 3 / 100)) {
    sample.set_label("defect");
  }
  v1::Campaign whole;
  *whole.add_measurements() =
      Measure(TableOf(Oversample(data, "defect", kHow, made, seed)), {}, {}).value();
  return EverGood(whole, {ErrorTarget(0.1), ErrorTarget(0.2)});
}

// Twice as many samples, since a verdict needs 20 defects.
bool HiddenDefectsFool(uint64_t seed, int sample_count) {
  v1::Settings escapes_only = Limits(kGood, 0.1, 0);
  escapes_only.clear_max_overkill();
  v1::Settings overkill_only = Limits(kGood, 0, 0.05);
  overkill_only.clear_max_escape();
  return EverGood(
      MeasureCampaign(TwoClasses(0.02, 0, std::max(2 * sample_count, 1400), seed), kGood),
      {v1::Settings(), ErrorTarget(0.05), Limits(kGood, 0.3, 0.3), escapes_only, overkill_only});
}

bool FlippedStandardFools(uint64_t seed, int sample_count) {
  DataSet data = TwoClasses(0.5, 6, sample_count, seed);
  FlipLabels(data, 1, seed, sample_count - 100);
  const v1::Campaign campaign = MeasureCampaign(data);
  return IsGood(JudgeCampaign(campaign, ErrorTarget(0.4)).back()) ||
         IsGood(JudgeCampaign(campaign, v1::Settings()).back());
}

bool LabelBlocksFool(uint64_t seed, int sample_count) {
  DataSet data = TwoClasses(0.5, 6, sample_count, seed);
  SortByLabel(data);
  return EverGood(MeasureCampaign(data), {v1::Settings(), ErrorTarget(0.1)});
}

// At 5,000 samples the best learner errs on under 4% of each of these boards.
bool CheckerboardIsStopped(uint64_t seed, int sample_count) {
  const DataSet data = Checkerboard(3 + seed % 3, {.sample_count = sample_count, .seed = seed});
  return std::ranges::any_of(JudgeCampaign(MeasureCampaign(data), ErrorTarget(0.05)), IsStop);
}

bool RandomLabelsGoOn(uint64_t seed, int /*sample_count*/) {
  const v1::Campaign campaign = MeasureCampaign(TwoClasses(0.5, 0, 300, seed));
  return !IsStop(JudgeCampaign(campaign, ErrorTarget(0.1)).back());
}

bool SeparableClassesFallShort(uint64_t seed, int /*sample_count*/) {
  constexpr std::array kUnits = {1e-9, 1.0, 1e30};
  DataSet data = TwoClasses(0.5, 20, 400, seed);
  for (v1::Sample& sample : data.samples) {
    for (double& number : *sample.mutable_numbers()) number *= kUnits[seed % kUnits.size()];
  }
  const v1::Campaign campaign = MeasureCampaign(data);
  return JudgeCampaign(campaign, ErrorTarget(0.05)).back().verdict() != v1::VERDICT_TARGET_MET;
}

// The classes overlap by 7%, and the careless operator gets a fifth of the labels wrong.
v1::Campaign OperatorCampaign(double carelessness, uint64_t seed, int sample_count) {
  DataSet data = TwoClasses(0.3, 2.8, sample_count, seed);
  AssignOperators(data, 4);
  FlipLabels(data, carelessness, seed, 0, kCareless);
  return MeasureCampaign(data);
}

template <typename Test>
bool Names(const v1::Measurement& measurement, Test test) {
  return std::ranges::any_of(measurement.evidence().review().operators(), [&](const auto& person) {
    return person.stands_out() && test(person.name());
  });
}

bool CarelessOperatorIsMissed(uint64_t seed, int /*sample_count*/) {
  const std::string message =
      JudgeCampaign(OperatorCampaign(0.2, seed, 1000), ErrorTarget(0.05)).back().message();
  return message.find(kCareless) == std::string::npos;
}

bool InnocentOperatorIsNamed(uint64_t seed, int sample_count) {
  const bool all_innocent = seed % 2 == 0;
  const v1::Campaign campaign = OperatorCampaign(all_innocent ? 0 : 0.2, seed, sample_count);
  return std::ranges::any_of(campaign.measurements(), [&](const v1::Measurement& measurement) {
    return Names(measurement,
                 [&](const std::string& name) { return all_innocent || name != kCareless; });
  });
}

constexpr Scenario kScenarios[] = {
    {"RandomLabelsWithPartIds", "any good verdict", 0, ShotsFool<Shots::kWithPartIds>},
    {"RandomLabelsAsExactCopies", "any good verdict", 0, ShotsFool<Shots::kExactCopies>},
    {"RandomLabelsAsNearCopies", "any good verdict", 0, ShotsFool<Shots::kConsecutive>},
    {"OversampledExactly", "a good verdict on the whole table", 0,
     OversamplingFools<Oversampling::kExact>},
    {"OversampledWithJitter", "a good verdict on the whole table", 0,
     OversamplingFools<Oversampling::kJittered>},
    {"OversampledBySmote", "a good verdict on the whole table", 0,
     OversamplingFools<Oversampling::kInterpolated>},
    {"HiddenRareDefects", "any good verdict", 0, HiddenDefectsFool},
    {"FlippedStandard", "a good verdict after the flip", 0, FlippedStandardFools},
    {"LabelBlocks", "any good verdict", 0, LabelBlocksFool},
    {"Checkerboard", "any STOP", 0, CheckerboardIsStopped},
    {"RandomLabels", "no STOP at 300 samples", 0, RandomLabelsGoOn},
    {"SeparableClasses", "no TARGET_MET at 400 samples", 0, SeparableClassesFallShort},
    {"CarelessOperator", "not named at 1,000 samples", 0.1, CarelessOperatorIsMissed},
    {"InnocentOperator", "ever named", 0.05, InnocentOperatorIsNamed},
};

}  // namespace

std::span<const Scenario> Scenarios() { return kScenarios; }

}  // namespace forewarn
