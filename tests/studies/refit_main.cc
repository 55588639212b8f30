// Refits the shipped records with whole families left out, and writes tables for study.py.
#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>
#include <thread>

#include "absl/strings/match.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "server/calibration/accuracy.h"
#include "server/calibration/calibrate.h"
#include "server/calibration/packing.h"
#include "server/forecast/forecaster.h"
#include "server/forecast/nearest_curves.h"
#include "server/measure/learner_choice.h"
#include "server/measure/measure.h"
#include "server/measure/signals.h"

namespace forewarn {
namespace {

constexpr int kLongestPlan = std::end(kHorizons)[-1];

bool IsAtHand(const Outcome& outcome) {
  return outcome.planned_samples == outcome.measurement->sample_count();
}

bool IsUsual(const Outcome& outcome) {
  return outcome.planned_samples == UsualPlan(*outcome.record);
}

bool IsStudied(const Outcome& outcome) {
  return IsUsual(outcome) || IsAtHand(outcome) || outcome.planned_samples == kLongestPlan;
}

void WriteAccuracy(const std::vector<LeftOutForecast>& left_out,
                   const std::vector<LeftOutForecast>& outside, fmt::ostream out) {
  out.print("group,measure,sample_count,value\n");
  const auto write = [&](const std::string& group, const std::vector<LeftOutForecast>& forecasts,
                         const std::function<bool(const Outcome&)>& belongs) {
    std::vector<LeftOutForecast> members;
    std::ranges::copy_if(forecasts, std::back_inserter(members), [&](const LeftOutForecast& row) {
      return !HasOptInLearner(*row.outcome->measurement) && belongs(*row.outcome);
    });
    for (const v1::AccuracyFigure& figure : ScoreForecasts(members)) {
      // A campaign has one plan, and this group has another at every checkpoint.
      if (group == "at_hand" && absl::StrContains(figure.measure(), "campaigns")) continue;
      out.print("{},{},{},{}\n", group, figure.measure(), figure.sample_count(), figure.value());
    }
  };
  const auto is_longest = [](const Outcome& o) {
    return !o.record->anchor() && o.planned_samples == kLongestPlan;
  };
  write("all", left_out, IsPublished);
  write("longest", left_out, is_longest);
  write("at_hand", left_out, [](const Outcome& o) { return !o.record->anchor() && IsAtHand(o); });
  write("anchors", left_out, [](const Outcome& o) { return o.record->anchor() && IsUsual(o); });
  for (const std::string group : {"known", "sealed"}) {
    write(group, outside,
          [&](const Outcome& o) { return IsUsual(o) && o.record->family() == group; });
  }
  write("outside_longest", outside, is_longest);
}

void WriteForecasts(const std::vector<LeftOutForecast>& forecasts, fmt::ostream out) {
  out.print(
      "data_set,family,anchor,campaign,sample_count,plan,learner,truth,complete_error,error,bias,"
      "early_error,predicted,lower,upper\n");
  for (const auto& [outcome, checkpoint] : forecasts) {
    if (!IsUsual(*outcome)) continue;
    const v1::DataSetRecord& record = *outcome->record;
    int campaign = 0;
    while (&record.campaigns(campaign) != outcome->campaign) ++campaign;
    // Of the campaign with the opt-in learner, only that learner is new.
    const int first = HasOptInLearner(*outcome->measurement) ? checkpoint.learners_size() - 1 : 0;
    for (int l = first; l < checkpoint.learners_size(); ++l) {
      const v1::LearnerForecast& learner = checkpoint.learners(l);
      out.print("{},{},{:d},{},{},{},{},{},{},{},{},{},{},{},{}\n", record.name(), record.family(),
                record.anchor(), campaign, checkpoint.sample_count(), outcome->planned_samples,
                learner.learner(), outcome->final_errors[l],
                FinalError(record.curves(l), record.sample_count()), learner.error(),
                learner.bias(), outcome->measurement->learners(l).signals().at(kEarlyError),
                learner.final_error().predicted(), learner.final_error().lower(),
                learner.final_error().upper());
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

absl::StatusOr<std::vector<v1::DataSetRecord>> ReadRecords(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  v1::DataSetRecords file;
  if (!Unpack(bytes.view(), file) || file.records().empty())
    return Invalid("{} has no records", path);
  return std::vector(file.records().begin(), file.records().end());
}

std::vector<LeftOutForecast> ForecastAsShipped(std::span<const Outcome> outcomes) {
  const Forecaster forecaster = *Forecaster::Create(ShippedCalibration());
  std::vector<LeftOutForecast> forecasts;
  for (const Outcome& outcome : outcomes) {
    forecasts.push_back(
        {&outcome, *forecaster.Forecast(History(outcome), outcome.planned_samples)});
  }
  return forecasts;
}

absl::Status Refit(const std::string& outside_path, const std::filesystem::path& folder) {
  FOREWARN_ASSIGN_OR_RETURN(const auto outside_records, ReadRecords(outside_path));
  const std::vector<Outcome> outside = ListOutcomes(outside_records);
  const std::vector<v1::DataSetRecord> records = ShippedRecords();
  const std::vector<Outcome> outcomes = ListOutcomes(records);
  const Effort effort = {static_cast<int>(std::thread::hardware_concurrency()), {}};
  FOREWARN_ASSIGN_OR_RETURN(const auto forecasts, ForecastLeftOut(outcomes, IsStudied, effort));
  std::filesystem::create_directories(folder);
  const auto open = [&](const char* name) { return fmt::output_file((folder / name).string()); };
  WriteAccuracy(forecasts, ForecastAsShipped(outside), open("accuracy.csv"));
  WriteForecasts(forecasts, open("forecasts.csv"));
  WritePairs(records, open("pairs.csv"));
  return absl::OkStatus();
}

}  // namespace
}  // namespace forewarn

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: study_refit OUTSIDE_RECORDS OUTPUT_FOLDER\n");
    return 2;
  }
  const absl::Status status = forewarn::Refit(argv[1], argv[2]);
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
}
