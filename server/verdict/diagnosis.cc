#include "server/verdict/diagnosis.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "server/forecast/forward_errors.h"
#include "server/measure/curve.h"
#include "server/measure/forward_tests.h"
#include "server/measure/measure.h"
#include "server/verdict/budget.h"
#include "server/verdict/doubt.h"
#include "server/verdict/operating_point.h"
#include "server/verdict/verdict.h"

namespace forewarn {
namespace {

// How many times more a learner's own mistakes vary than counting explains, as each fit differs.
// Chosen on the tuning sets of the diagnosis study.
constexpr double kOwnAnswersInflation = 2;

// The swings between periods, in standard errors, that count as real.
constexpr double kClearSwings = 3;

// The entry for a learner, or an empty one.
template <typename Entry>
const Entry& EntryOf(const google::protobuf::RepeatedPtrField<Entry>& entries,
                     const std::string& learner) {
  const auto entry = std::ranges::find(entries, learner, &Entry::learner);
  return entry == entries.end() ? Entry::default_instance() : *entry;
}

Growth GrowthOf(const v1::Measurement& measurement, const v1::Checkpoint& forecasts,
                int planned_samples, const std::string& learner) {
  Growth growth;
  growth.plan_ratio = std::max(1.0, 1.0 * planned_samples / MeasuredSize(measurement));
  // The error of the same tests as the rates were counted in.
  double best_error = 1;
  for (int l = 0; l < measurement.learners_size(); ++l) {
    best_error = std::min(best_error, measurement.unsteady() ? ForwardError(measurement, l)
                                                             : measurement.learners(l).error());
  }
  if (best_error > 0) growth.lowest_error_ratio = forecasts.best_error().lower() / best_error;
  if (const double final_error = forecasts.best_error().predicted();
      final_error > 0 && final_error < best_error) {
    growth.decay = std::log(best_error / final_error) /
                   std::log(growth.plan_ratio * kFinalShare / kValidationShare);
  }
  const v1::LearnerForecast& forecast = EntryOf(forecasts.learners(), learner);
  const double parts = measurement.part_count();
  growth.highest_error_ratio =
      forecast.final_error().upper() / UpperBound(forecast.error() * parts, parts);
  return growth;
}

// Escapes and overkill of the learner's own answers.
v1::OperatingPoint OwnOperatingPoint(const v1::Evidence& evidence,
                                     const v1::LearnerEvidence& learner, int good_class,
                                     const Growth& growth) {
  const auto& tested = evidence.tested_parts();
  const double good = tested[good_class];
  const double defective = std::accumulate(tested.begin(), tested.end(), 0.0) - good;
  const auto forecast = [&](Side side, double rate, double parts) {
    const double count = rate * parts;
    const double variance = count * (1 - rate);
    const double inflation = Inflation(kOwnAnswersInflation * variance, variance);
    return ForecastRate({{count, parts}, count, count, inflation}, side, growth);
  };
  v1::OperatingPoint point;
  point.set_learner(learner.learner());
  *point.mutable_escape() = forecast(Side::kDefective, learner.escape_rate(), defective);
  *point.mutable_overkill() = forecast(Side::kGood, 1 - learner.recalls(good_class), good);
  return point;
}

void AddTradeOff(const v1::LearnerEvidence& learner, const Growth& growth,
                 v1::Diagnosis& diagnosis) {
  for (const Candidate& candidate : ListCandidates(learner)) {
    v1::TradeOffPoint& point = *diagnosis.add_trade_off();
    point.set_threshold(candidate.threshold);
    point.set_escape(candidate.all[kEscape].rate());
    point.set_overkill(candidate.all[kOverkill].rate());
    point.set_final_escape(UsualFinalRate(point.escape(), Side::kDefective, growth));
    point.set_final_overkill(UsualFinalRate(point.overkill(), Side::kGood, growth));
  }
}

v1::ForwardErrors DescribeForward(const v1::Measurement& measurement, int learner) {
  v1::ForwardErrors forward;
  forward.set_unsteady(measurement.unsteady());
  forward.set_validated_error(measurement.learners(learner).error());
  forward.set_forward_error(ForwardError(measurement, learner));
  for (const Tally& period : PeriodErrors(measurement, learner, kBlocksPerQuarter / 2)) {
    forward.add_period_errors(period.rate());
  }
  forward.set_swings(ForwardSpread(measurement, learner).excess > kClearSwings);
  return forward;
}

}  // namespace

v1::Diagnosis Diagnose(const v1::Measurement& measurement, const v1::Settings& settings,
                       const v1::Checkpoint& forecasts, const std::string& learner) {
  const v1::Evidence& evidence = measurement.evidence();
  const auto growth_of = [&](const std::string& name) {
    return GrowthOf(measurement, forecasts, PlanSize(measurement, settings), name);
  };
  v1::Diagnosis diagnosis;
  diagnosis.set_guess_meets_target(settings.has_target_error() &&
                                   forecasts.guess_error() <= settings.target_error());
  if (HasRateLimits(settings)) JudgeLimits(evidence, settings, growth_of, diagnosis);
  const v1::LearnerEvidence& chosen =
      EntryOf(evidence.learners(),
              diagnosis.has_operating_point() ? diagnosis.operating_point().learner() : learner);
  if (chosen.learner().empty()) return diagnosis;

  const auto& classes = measurement.classes();
  const auto good = std::ranges::find(classes, settings.good_label(), &v1::ClassCount::label);
  if (!HasRateLimits(settings) && good != classes.end() && TestedLabelCount(evidence) > 1 &&
      evidence.tested_parts(good - classes.begin()) > 0) {
    *diagnosis.mutable_operating_point() =
        OwnOperatingPoint(evidence, chosen, good - classes.begin(), growth_of(chosen.learner()));
  }
  AddTradeOff(chosen, growth_of(chosen.learner()), diagnosis);
  if (diagnosis.operating_point().has_threshold() &&
      diagnosis.limit_status() != v1::LIMIT_STATUS_MET) {
    *diagnosis.mutable_budget() = BudgetLimits(
        measurement, settings, chosen, diagnosis.operating_point(), growth_of(chosen.learner()));
  }
  for (int label = 0; label < classes.size(); ++label) {
    v1::ClassRecall& recall = *diagnosis.add_recalls();
    recall.set_label(classes[label].label());
    recall.set_part_count(std::lround(evidence.tested_parts(label)));
    recall.set_recall(chosen.recalls(label));
    for (int answer = 0; answer < classes.size() && !chosen.answers().empty(); ++answer) {
      recall.add_answers(chosen.answers(label * classes.size() + answer) / 100.0);
    }
  }
  if (chosen.has_confusion()) *diagnosis.mutable_confusion() = chosen.confusion();
  *diagnosis.mutable_drift() = evidence.drift();
  *diagnosis.mutable_review() = evidence.review();
  // Learners that only repeat the guess suspect every defect.
  if (!LeadsGuess(evidence)) {
    diagnosis.mutable_review()->clear_suspects();
    diagnosis.mutable_review()->clear_suspect_count();
  }
  if (!IsConfirmed(settings, evidence.giveaway_feature())) {
    diagnosis.set_giveaway_feature(evidence.giveaway_feature());
  }
  const std::vector<v1::Leak> leaks = UnconfirmedLeaks(evidence, settings);
  diagnosis.mutable_leaks()->Assign(leaks.begin(), leaks.end());

  const auto place =
      std::ranges::find(measurement.learners(), chosen.learner(), &v1::LearnerMeasurement::learner);
  *diagnosis.mutable_forward() =
      DescribeForward(measurement, place - measurement.learners().begin());
  diagnosis.set_doubt(FindDoubt(measurement, settings, diagnosis.operating_point()));
  return diagnosis;
}

}  // namespace forewarn
