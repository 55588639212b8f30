#include "server/verdict/diagnosis.h"

#include <algorithm>

#include "server/verdict/operating_point.h"
#include "server/verdict/verdict.h"

namespace forewarn {
namespace {

// How many times more a learner's own mistakes vary than counting explains, as each fit differs.
// Chosen on the tuning sets of the diagnosis study.
constexpr double kOwnAnswersInflation = 2;

// The lead over the guess, in standard errors, that counts as real. It allows for picking the best
// of ten learners at every checkpoint.
constexpr double kConvincingLead = 3;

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
  growth.plan_ratio = std::max(1.0, 1.0 * planned_samples / measurement.sample_count());
  double best_error = 1;
  for (const v1::LearnerForecast& other : forecasts.learners()) {
    best_error = std::min(best_error, other.error());
  }
  if (best_error > 0) growth.lowest_error_ratio = forecasts.best_error().lower() / best_error;
  const v1::LearnerForecast& forecast = EntryOf(forecasts.learners(), learner);
  const double parts = measurement.part_count();
  growth.highest_error_ratio =
      forecast.final_error().upper() / UpperBound(forecast.error() * parts, parts);
  return growth;
}

// Escapes and overkill of the learner's own answers.
v1::OperatingPoint OwnOperatingPoint(const v1::Measurement& measurement,
                                     const v1::LearnerEvidence& learner, int good_class,
                                     const Growth& growth) {
  double defective = 0;
  for (const v1::ClassCount& count : measurement.classes()) defective += count.part_count();
  const double good = measurement.classes(good_class).part_count();
  defective -= good;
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

bool BeatsGuess(const v1::Evidence& evidence, const v1::OperatingPoint& point) {
  // Under limits, the threshold must beat a coin: where defects are rare, a useful one can err more
  // often than passing everything does.
  if (point.has_threshold()) return point.escape().upper() + point.overkill().upper() < 1;
  return LeadsGuess(evidence);
}

}  // namespace

bool LeadsGuess(const v1::Evidence& evidence) {
  return std::ranges::any_of(evidence.learners(), [](const v1::LearnerEvidence& learner) {
    return learner.lead_over_guess() >= kConvincingLead;
  });
}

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
  if (!HasRateLimits(settings) && good != classes.end() && classes.size() > 1) {
    *diagnosis.mutable_operating_point() =
        OwnOperatingPoint(measurement, chosen, good - classes.begin(), growth_of(chosen.learner()));
  }
  for (int label = 0; label < classes.size(); ++label) {
    v1::ClassRecall& recall = *diagnosis.add_recalls();
    recall.set_label(classes[label].label());
    recall.set_part_count(classes[label].part_count());
    recall.set_recall(chosen.recalls(label));
  }
  if (chosen.has_confusion()) *diagnosis.mutable_confusion() = chosen.confusion();
  *diagnosis.mutable_drift() = chosen.drift();
  *diagnosis.mutable_review() = evidence.review();
  diagnosis.set_giveaway_feature(evidence.giveaway_feature());

  if (!settings.good_label().empty() && good == classes.end()) {
    diagnosis.set_doubt(v1::DOUBT_GOOD_LABEL_UNSEEN);
  } else if (evidence.label_blocks()) {
    diagnosis.set_doubt(v1::DOUBT_LABEL_BLOCKS);
  } else if (diagnosis.drift().significant()) {
    diagnosis.set_doubt(v1::DOUBT_DRIFT);
  } else if (!BeatsGuess(evidence, diagnosis.operating_point())) {
    diagnosis.set_doubt(v1::DOUBT_NO_BETTER_THAN_GUESS);
  }
  return diagnosis;
}

}  // namespace forewarn
