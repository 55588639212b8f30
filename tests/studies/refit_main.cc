// Refits the shipped records with whole families left out, and writes tables for study.py.
#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string>
#include <thread>

#include "common/status_macros.h"
#include "server/calibration/accuracy.h"
#include "server/calibration/calibrate.h"
#include "server/calibration/true_curves.h"
#include "server/forecast/forecaster.h"
#include "server/forecast/nearest_curves.h"
#include "server/measure/learner_choice.h"
#include "server/measure/measure.h"
#include "server/measure/signals.h"
#include "server/verdict/verdict.h"
#include "tests/studies/corpus.h"

namespace forewarn {
namespace {

bool IsAtHand(const Outcome& outcome) {
  return !outcome.in_order && outcome.planned_samples == outcome.measurement->sample_count();
}

bool IsStudied(const Outcome& outcome) {
  return IsPublished(outcome) || HasUsualPlan(outcome) || IsAtHand(outcome);
}

bool IsSealed(const Outcome& outcome) {
  static const std::vector<ListedSet> listed = ListedSets();
  const auto set = std::ranges::find(listed, outcome.record->name(), &ListedSet::name);
  return set != listed.end() && set->sealed;
}

int CampaignNumber(const Outcome& outcome) {
  int number = 0;
  while (&outcome.record->campaigns(number).measurements() != outcome.campaign) ++number;
  return number;
}

void WriteAccuracy(const std::vector<LeftOutForecast>& left_out,
                   const std::vector<LeftOutForecast>& sealed, fmt::ostream out) {
  out.print("group\tmeasure\tsample_count\tvalue\n");
  const auto write = [&](const std::string& group, const std::vector<LeftOutForecast>& forecasts,
                         const std::function<bool(const Outcome&)>& belongs) {
    std::vector<LeftOutForecast> members;
    std::ranges::copy_if(forecasts, std::back_inserter(members), [&](const LeftOutForecast& row) {
      return !HasOptInLearner(*row.outcome->measurement) && belongs(*row.outcome);
    });
    for (const v1::AccuracyFigure& figure : ScoreForecasts(members)) {
      out.print("{}\t{}\t{}\t{}\n", group, figure.measure(), figure.sample_count(), figure.value());
    }
  };
  write("left_out", left_out, IsPublished);
  write("sealed", sealed, IsPublished);
  write("anchors", left_out,
        [](const Outcome& o) { return o.record->anchor() && HasUsualPlan(o); });
}

// The lowest error of all learners, and whether a verdict could rest on its bounds.
void WriteBestErrors(const std::vector<LeftOutForecast>& left_out,
                     const std::vector<LeftOutForecast>& sealed, fmt::ostream out) {
  out.print(
      "group\tdata_set\tcampaign\tsample_count\tplan\tjudged\ttruth\tpredicted\tlower\tupper\n");
  for (const auto& [group, forecasts] : {std::pair("left_out", &left_out), {"sealed", &sealed}}) {
    for (const auto& [outcome, checkpoint] : *forecasts) {
      if (outcome->in_order || outcome->record->anchor() ||
          HasOptInLearner(*outcome->measurement)) {
        continue;
      }
      const v1::Bounded& best = checkpoint.best_error();
      out.print("{}\t{}\t{}\t{}\t{}\t{:d}\t{}\t{}\t{}\t{}\n", group, outcome->record->name(),
                CampaignNumber(*outcome), checkpoint.sample_count(), outcome->planned_samples,
                MissingParts(*outcome->measurement) == 0, outcome->best_error, best.predicted(),
                best.lower(), best.upper());
    }
  }
}

void WriteForecasts(const std::vector<LeftOutForecast>& forecasts, fmt::ostream out) {
  out.print(
      "data_set,family,anchor,campaign,sample_count,plan,learner,truth,complete_error,error,bias,"
      "early_error,predicted,lower,upper\n");
  for (const auto& [outcome, checkpoint] : forecasts) {
    if (outcome->in_order || !HasUsualPlan(*outcome)) continue;
    const v1::DataSetRecord& record = *outcome->record;
    for (int l = 0; l < checkpoint.learners_size(); ++l) {
      const v1::LearnerForecast& learner = checkpoint.learners(l);
      // Of the campaign with the opt-in learner, only that learner is new.
      if (HasOptInLearner(*outcome->measurement) != IsOptIn(learner.learner())) continue;
      const auto curve =
          std::ranges::find(record.curves(), learner.learner(), &v1::ReferenceCurve::learner);
      out.print("{},{},{:d},{},{},{},{},{},{},{},{},{},{},{},{}\n", record.name(), record.family(),
                record.anchor(), CampaignNumber(*outcome), checkpoint.sample_count(),
                outcome->planned_samples, learner.learner(), outcome->final_errors[l],
                FinalError(*curve, record.sample_count()), learner.error(), learner.bias(),
                ErrorAt(KnownCurve(learner), kEarlyShare * checkpoint.sample_count()),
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
    for (v1::ReferenceCurve& curve : known) {
      while (curve.points(0).training_size() < kFirstPaperSize) {
        curve.mutable_points()->DeleteSubrange(0, 1);
      }
    }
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

// By one fit on all the other data sets.
std::vector<LeftOutForecast> ForecastSealed(std::span<const Outcome> outcomes) {
  std::vector<const Outcome*> others;
  for (const Outcome& outcome : outcomes) {
    if (!IsSealed(outcome)) others.push_back(&outcome);
  }
  const v1::Calibration calibration = FitOutcomes(others);
  const Forecaster forecaster = *Forecaster::Create(calibration);
  std::vector<LeftOutForecast> forecasts;
  for (const Outcome& outcome : outcomes) {
    if (!IsSealed(outcome) || !IsStudied(outcome)) continue;
    forecasts.push_back(
        {&outcome, *forecaster.Forecast(*outcome.measurement, outcome.planned_samples)});
  }
  return forecasts;
}

absl::Status Refit(const std::filesystem::path& folder) {
  const std::vector<v1::DataSetRecord> records = ShippedRecords();
  const std::vector<Outcome> outcomes = ListOutcomes(records);
  const Effort effort = {static_cast<int>(std::thread::hardware_concurrency()), {}};
  FOREWARN_ASSIGN_OR_RETURN(const auto left_out, ForecastLeftOut(outcomes, IsStudied, effort));
  const std::vector<LeftOutForecast> sealed = ForecastSealed(outcomes);
  std::filesystem::create_directories(folder);
  const auto open = [&](const char* name) { return fmt::output_file((folder / name).string()); };
  WriteAccuracy(left_out, sealed, open("accuracy.tsv"));
  WriteBestErrors(left_out, sealed, open("best_errors.tsv"));
  WriteForecasts(left_out, open("forecasts.csv"));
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
