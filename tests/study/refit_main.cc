// Refits the shipped records with whole families left out, and writes tables for study.py.
#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>
#include <string>

#include "absl/strings/match.h"
#include "server/forecast/accuracy.h"
#include "server/forecast/calibrate.h"
#include "server/forecast/nearest_curves.h"
#include "server/forecast/signals.h"

namespace forewarn {
namespace {

constexpr int kLongestPlan = std::end(kHorizons)[-1];

// These families, drawn by a hash of their names, had no part in choosing the regressions' terms.
bool IsSealed(const std::string& family) {
  static const auto* const sealed = new std::set<std::string>{"ai4i_2020",
                                                              "car",
                                                              "cnc_tool_wear",
                                                              "connect_4",
                                                              "diabetic_retinopathy",
                                                              "electricity",
                                                              "first_order_theorem",
                                                              "htru2",
                                                              "magic",
                                                              "nursery",
                                                              "oil_spill",
                                                              "parity5_5",
                                                              "semeion_digits",
                                                              "sleep",
                                                              "steel_plates_faults",
                                                              "wall_robot",
                                                              "wifi_localization"};
  return sealed->contains(family);
}

bool IsAtHand(const Outcome& outcome) {
  return outcome.planned_samples == outcome.measurement->sample_count();
}

bool IsUsual(const Outcome& outcome) {
  return outcome.planned_samples == UsualPlan(*outcome.record);
}

bool IsStudied(const Outcome& outcome) {
  return IsUsual(outcome) || IsAtHand(outcome) || outcome.planned_samples == kLongestPlan;
}

void WriteAccuracy(const std::vector<LeftOutForecast>& forecasts, fmt::ostream out) {
  out.print("group,measure,sample_count,value\n");
  const auto write = [&](const std::string& group,
                         const std::function<bool(const Outcome&)>& belongs) {
    std::vector<LeftOutForecast> members;
    for (const LeftOutForecast& forecast : forecasts) {
      if (belongs(*forecast.outcome)) members.push_back(forecast);
    }
    for (const v1::AccuracyFigure& figure : ScoreForecasts(members)) {
      // A campaign has one plan, and this group has another at every checkpoint.
      if (group == "at_hand" && absl::StrContains(figure.measure(), "campaigns")) continue;
      out.print("{},{},{},{}\n", group, figure.measure(), figure.sample_count(), figure.value());
    }
  };
  write("all", IsPublished);
  write("sealed", [](const Outcome& o) { return IsPublished(o) && IsSealed(o.record->family()); });
  write("longest",
        [](const Outcome& o) { return !o.record->anchor() && o.planned_samples == kLongestPlan; });
  write("at_hand", [](const Outcome& o) { return !o.record->anchor() && IsAtHand(o); });
  write("anchors", [](const Outcome& o) { return o.record->anchor() && IsUsual(o); });
}

void WriteForecasts(const std::vector<LeftOutForecast>& forecasts, fmt::ostream out) {
  out.print(
      "data_set,family,anchor,campaign,sample_count,plan,learner,truth,complete_error,error,bias,"
      "early_error,predicted\n");
  for (const auto& [outcome, checkpoint] : forecasts) {
    if (!IsUsual(*outcome)) continue;
    const v1::DataSetRecord& record = *outcome->record;
    int campaign = 0;
    while (&record.campaigns(campaign) != outcome->campaign) ++campaign;
    for (int l = 0; l < checkpoint.learners_size(); ++l) {
      const v1::LearnerForecast& learner = checkpoint.learners(l);
      out.print("{},{},{:d},{},{},{},{},{},{},{},{},{},{}\n", record.name(), record.family(),
                record.anchor(), campaign, checkpoint.sample_count(), outcome->planned_samples,
                learner.learner(), outcome->final_errors[l],
                FinalError(record.curves(l), record.sample_count()), learner.error(),
                learner.bias(), outcome->measurement->learners(l).signals().at(kEarlyError),
                learner.final_error().predicted());
    }
  }
}

// Leite and Brazdil's experiment: from the first points of a data set's own two curves, and the
// complete curves of the other families, by how much does decision_tree end up ahead of rbf_svm?
void WritePairs(const std::vector<v1::DataSetRecord>& records, fmt::ostream out) {
  out.print("data_set,family,points,truth,mds,adapted\n");
  for (const v1::DataSetRecord& record : records) {
    std::vector<v1::ReferenceCurve> known;
    std::ranges::copy_if(record.curves(), std::back_inserter(known), [](const auto& curve) {
      return curve.learner() == "decision_tree" || curve.learner() == "rbf_svm";
    });
    if (known.size() < 2) continue;
    std::vector<const v1::ReferenceCurve*> references;
    for (const v1::DataSetRecord& other : records) {
      if (other.family() == record.family()) continue;
      for (const v1::ReferenceCurve& curve : other.curves()) references.push_back(&curve);
    }
    const int plan = record.sample_count();
    const double truth = FinalError(known[1], plan) - FinalError(known[0], plan);
    while (known[0].points_size() > 1) {
      for (v1::ReferenceCurve& curve : known) curve.mutable_points()->RemoveLast();
      const CurveMatch match = *MatchCurves(known, references, plan);
      out.print("{},{},{},{},{},{}\n", record.name(), record.family(), known[0].points_size(),
                truth, match.nearest_errors[1] - match.nearest_errors[0],
                match.adapted_errors[1] - match.adapted_errors[0]);
    }
  }
}

absl::Status Refit(const std::filesystem::path& folder) {
  const std::vector<v1::DataSetRecord> records = ShippedRecords();
  const std::vector<Outcome> outcomes = ListOutcomes(records);
  const auto forecasts = ForecastLeftOut(outcomes, IsStudied, {});
  if (!forecasts.ok()) return forecasts.status();
  std::filesystem::create_directories(folder);
  const auto open = [&](const char* name) { return fmt::output_file((folder / name).string()); };
  WriteAccuracy(*forecasts, open("accuracy.csv"));
  WriteForecasts(*forecasts, open("forecasts.csv"));
  WritePairs(records, open("pairs.csv"));
  return absl::OkStatus();
}

}  // namespace
}  // namespace forewarn

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: study_refit OUTPUT_FOLDER\n");
    return 2;
  }
  const absl::Status status = forewarn::Refit(argv[1]);
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
}
