#include "server/verdict/reasons.h"

#include <algorithm>
#include <utility>

#include "common/statistics.h"
#include "proto/enums.h"
#include "proto/limits.h"
#include "proto/settings.h"
#include "server/forecast/forward_errors.h"
#include "server/measure/measure.h"
#include "server/verdict/budget_reasons.h"
#include "server/verdict/doubt.h"
#include "server/verdict/findings.h"
#include "server/verdict/operating_point.h"
#include "server/verdict/verdict.h"

namespace forewarn {
namespace {

// With less than this share outside the commonest label, defects are rare.
constexpr double kRareShare = 0.15;

// A learner that ends up ahead by less would be shown with the same error.
constexpr double kVisibleLead = 0.001;

// A pair of labels is blamed only for this share of the errors or more.
constexpr double kLargeErrorShare = 0.5;

// Tells a line that has recovered for good from one that comes and goes.
double LargestRise(const v1::ForwardErrors& forward) {
  double lowest = 1;
  double rise = 0;
  for (const double error : forward.period_errors()) {
    lowest = std::min(lowest, error);
    rise = std::max(rise, error - lowest);
  }
  return rise;
}

class Reasoner {
 public:
  Reasoner(const v1::Measurement& measurement, const v1::Settings& settings,
           const v1::Checkpoint& checkpoint)
      : measurement_(measurement),
        settings_(settings),
        checkpoint_(checkpoint),
        diagnosis_(checkpoint.diagnosis()),
        samples_left_(PlanSize(measurement, settings) - measurement.sample_count()) {}

  Reasons Give() && {
    switch (checkpoint_.verdict()) {
      case v1::VERDICT_TOO_EARLY:
        ExplainTooEarly();
        break;
      case v1::VERDICT_STOP:
        AddFigures();
        if (!AddDoubt() && !AddChangeOverTime()) ExplainStop();
        break;
      case v1::VERDICT_TARGET_MET:
        AddFigures();
        ExplainTargetMet();
        break;
      case v1::VERDICT_NEEDS_REVIEW:
      case v1::VERDICT_ON_TRACK:
      case v1::VERDICT_KEEP_LABELLING:
        AddFigures();
        if (!AddDoubt() && !AddChangeOverTime()) ExplainUnfinished();
        break;
      case v1::VERDICT_UNSPECIFIED:
      case FOREWARN_PLACEHOLDERS(v1::Verdict):
        break;
    }
    AddFindings();
    AddPartCount(measurement_, reasons_);
    if (checkpoint_.samples_saved() > 0) {
      Add(v1::REASON_LABELS_SAVED).set_count(checkpoint_.samples_saved());
    }
    if (measurement_.picked_count() > 0) {
      AddShare(v1::REASON_PICKED, measurement_.picked_count(), MeasuredSize(measurement_));
    }
    if (checkpoint_.beyond_horizon()) {
      Add(v1::REASON_BEYOND_HORIZON).set_count(checkpoint_.horizon());
    }
    if (diagnosis_.forward().unsteady()) {
      v1::CodedReason& reason = Add(v1::REASON_UNSTEADY);
      reason.set_rate(diagnosis_.forward().forward_error());
      reason.set_other_rate(diagnosis_.forward().validated_error());
    }
    if (checkpoint_.unfamiliar()) Add(v1::REASON_UNFAMILIAR);
    if (MeasuredSize(measurement_) < measurement_.sample_count()) {
      AddShare(measurement_.has_base_size() ? v1::REASON_EXTENDED : v1::REASON_SUBSAMPLED,
               MeasuredSize(measurement_), measurement_.sample_count());
    }
    return std::move(reasons_);
  }

 private:
  v1::CodedReason& Add(v1::Reason code) { return AddReason(reasons_, code); }

  void AddShare(v1::Reason code, int count, int total) {
    v1::CodedReason& reason = Add(code);
    reason.set_count(count);
    reason.set_total(total);
  }

  // Under rate limits the error matters only if it has a target too.
  void AddFigures() {
    const v1::OperatingPoint& point = diagnosis_.operating_point();
    if (!point.has_threshold() || settings_.has_target_error()) AddError();
    if (!point.has_threshold()) return;
    AddMistakes(v1::REASON_ESCAPES, point.escape(), settings_.max_escape());
    AddMistakes(v1::REASON_OVERKILL, point.overkill(), settings_.max_overkill());
  }

  void AddError() {
    const bool met = checkpoint_.verdict() == v1::VERDICT_TARGET_MET;
    const v1::Recommendation& recommendation = checkpoint_.recommendation();
    const v1::Bounded& error = met ? recommendation.current_error() : recommendation.final_error();
    v1::CodedReason& reason = Add(met ? v1::REASON_CURRENT_ERROR : v1::REASON_FINAL_ERROR);
    reason.set_rate(error.predicted());
    reason.set_lower(error.lower());
    reason.set_upper(error.upper());
    settings_.has_target_error() ? reason.set_goal(settings_.target_error())
                                 : reason.set_other_rate(checkpoint_.guess_error());
  }

  // `limit` is 0 if it is not set.
  void AddMistakes(v1::Reason code, const v1::MistakeRate& rate, double limit) {
    v1::CodedReason& reason = Add(code);
    reason.set_learner(diagnosis_.operating_point().learner());
    reason.set_rate(rate.rate());
    reason.set_upper(rate.upper());
    limit > 0 ? reason.set_goal(limit) : reason.set_other_rate(kImpliedLimit);
  }

  void ExplainTooEarly() {
    Add(v1::REASON_TOO_FEW_DEFECTS).set_count(MissingParts(measurement_, settings_));
    const int measured = MeasuredSize(measurement_);
    const int fair = measured - measurement_.picked_count();
    if (fair < measured && (fair < kCheckpointStep || measurement_.fair_defect_parts() == 0)) {
      AddShare(v1::REASON_MOSTLY_PICKED, fair, measured);
    } else if (2 * measurement_.part_count() > fair) {
      Add(v1::REASON_COLLECT_DEFECTS);
    } else {
      AddShare(v1::REASON_MOSTLY_COPIES, measurement_.part_count(), fair);
      if (measurement_.evidence().labelled_by_lot()) reasons_.rbegin()->set_lot("");
    }
  }

  // Whether there is a doubt that comes before any other explanation.
  bool AddDoubt() {
    switch (diagnosis_.doubt()) {
      case v1::DOUBT_GOOD_LABEL_UNSEEN:
        Add(v1::REASON_GOOD_LABEL_UNSEEN).set_label(settings_.good_label());
        return true;
      case v1::DOUBT_LABEL_BLOCKS:
        Add(v1::REASON_LABEL_BLOCKS);
        return true;
      case v1::DOUBT_DRIFT:
        AddDrift(v1::REASON_DRIFT);
        return true;
      case v1::DOUBT_LEAK:
      case v1::DOUBT_ALTERED_COPIES:
      case v1::DOUBT_CORRECTIONS:
        // These are among the findings. They only flatter, so a STOP has another cause.
        return checkpoint_.verdict() != v1::VERDICT_STOP;
      case v1::DOUBT_NO_BETTER_THAN_GUESS:
      case v1::DOUBT_UNSPECIFIED:
      case FOREWARN_PLACEHOLDERS(v1::Doubt):
        break;
    }
    return false;
  }

  // Whether a line that changes is what stands between the station and its goal.
  bool AddChangeOverTime() {
    const v1::ForwardErrors& forward = diagnosis_.forward();
    if (!forward.unsteady() || forward.period_errors().empty() ||
        checkpoint_.verdict() == v1::VERDICT_ON_TRACK) {
      return false;
    }
    // Without a target for the error, only a large change is named.
    const double goal =
        settings_.has_target_error() ? settings_.target_error() : forward.forward_error() / 2;
    double validated = 1;
    double later = 1;
    for (int l = 0; l < measurement_.learners_size(); ++l) {
      validated = std::min(validated, measurement_.learners(l).error());
      later = std::min(later, ForwardError(measurement_, l));
    }
    const auto [least, most] = std::ranges::minmax(forward.period_errors());
    if (diagnosis_.drift().improved() &&
        (!forward.swings() || LargestRise(forward) <= (most - least) / 2)) {
      AddDrift(v1::REASON_EARLIER_SAMPLES_DIFFER);
    } else if (goal < least && IsClearlyAbove(later, validated)) {
      v1::CodedReason& reason = Add(v1::REASON_FAILS_ON_LATER_SAMPLES);
      reason.set_rate(later);
      reason.set_other_rate(validated);
    } else if (forward.swings() && least <= goal && goal < most &&
               checkpoint_.verdict() != v1::VERDICT_STOP) {
      v1::CodedReason& reason = Add(v1::REASON_CANNOT_FORECAST);
      reason.set_lower(least);
      reason.set_upper(most);
    } else {
      return false;
    }
    return true;
  }

  // The forward tests see about half of the parts.
  bool IsClearlyAbove(double forward_error, double validated_error) const {
    const double parts = measurement_.part_count();
    return LowerBound(forward_error * parts / 2, parts / 2) >
           UpperBound(validated_error * parts, parts);
  }

  void AddDrift(v1::Reason code) {
    const v1::Drift& drift = diagnosis_.drift();
    v1::CodedReason& reason = Add(code);
    reason.set_sample_id(drift.first_sample_id());
    reason.set_count(drift.latest_sample_count());
    reason.set_rate(drift.latest_error());
    reason.set_other_rate(drift.earlier_error());
    if (!drift.lot().empty()) reason.set_lot(drift.lot());
    *reason.mutable_features() = drift.moved_features();
  }

  void ExplainTargetMet() {
    const v1::Recommendation& recommendation = checkpoint_.recommendation();
    v1::CodedReason& enough = Add(v1::REASON_ENOUGH_LABELS);
    enough.set_learner(recommendation.learner());
    if (recommendation.has_threshold()) {
      enough.set_threshold(recommendation.threshold());
      enough.set_label(settings_.good_label());
    } else if (recommendation.final_error().predicted() - checkpoint_.best_error().predicted() >=
               kVisibleLead) {
      v1::CodedReason& overtaken = Add(v1::REASON_WILL_BE_OVERTAKEN);
      overtaken.set_learner(checkpoint_.best_learner());
      overtaken.set_rate(checkpoint_.best_error().predicted());
      overtaken.set_other_rate(recommendation.final_error().predicted());
    }
  }

  void ExplainStop() {
    if (NothingIsLearned()) {
      Add(DefectsAreRare() ? v1::REASON_DEFECTS_NOT_VISIBLE : v1::REASON_RANDOM_LABELS);
    } else if (OperatorsExplainGap(measurement_, settings_, checkpoint_)) {
      Add(v1::REASON_LABELLING_IS_THE_CAUSE);
    } else if (diagnosis_.limit_status() == v1::LIMIT_STATUS_OUT_OF_REACH) {
      Add(v1::REASON_LIMITS_OUT_OF_REACH);
      AddProvableLimits(diagnosis_.budget(), reasons_);
    } else if (checkpoint_.samples_needed().likely() > samples_left_) {
      Add(v1::REASON_PLAN_TOO_SMALL).set_count(checkpoint_.samples_needed().likely());
    } else {
      AddWithConfusion(v1::REASON_INSEPARABLE);
    }
  }

  void ExplainUnfinished() {
    const bool review = checkpoint_.verdict() == v1::VERDICT_NEEDS_REVIEW;
    if (diagnosis_.doubt() == v1::DOUBT_NO_BETTER_THAN_GUESS && (review || NothingIsLearned())) {
      Add(DefectsAreRare() ? v1::REASON_NO_LEAD_ON_RARE_DEFECTS : v1::REASON_NO_LEAD_OVER_GUESS)
          .set_count(samples_left_);
      return;
    }
    // More labels of the same standard would not help, so the operator comes first.
    if (checkpoint_.verdict() != v1::VERDICT_ON_TRACK && HasGoal(settings_)) {
      if (OperatorsExplainGap(measurement_, settings_, checkpoint_)) {
        Add(v1::REASON_LABELLING_IS_THE_CAUSE);
      }
      NameOperator();
    }
    if (review) Add(v1::REASON_PLAN_USED_UP);
    AddNextLabels();
  }

  void AddNextLabels() {
    const v1::SamplesNeeded& needed = checkpoint_.samples_needed();
    if (!HasGoal(settings_)) {
      Add(v1::REASON_NO_GOAL);
    } else if (diagnosis_.has_budget()) {
      AddBudget(checkpoint_, PlanSize(measurement_, settings_), reasons_);
    } else if (needed.likely() > 0) {
      Add(needed.likely() > samples_left_ ? v1::REASON_PLAN_TOO_SMALL : v1::REASON_MORE_TO_REACH)
          .set_count(needed.likely());
    } else if (needed.at_most() > 0 && needed.at_most() <= samples_left_) {
      Add(v1::REASON_MORE_TO_PROVE).set_count(needed.at_most());
    } else if (checkpoint_.verdict() == v1::VERDICT_ON_TRACK) {
      Add(v1::REASON_KEEP_GOING);
    } else if (settings_.has_target_error() && !needed.has_likely()) {
      AddWithConfusion(v1::REASON_TARGET_UNLIKELY).set_count(samples_left_);
    } else {
      Add(v1::REASON_UNDECIDED).set_count(samples_left_);
    }
  }

  v1::CodedReason& AddWithConfusion(v1::Reason code) {
    v1::CodedReason& reason = Add(code);
    if (diagnosis_.confusion().error_share() >= kLargeErrorShare) {
      reason.set_label(diagnosis_.confusion().label());
      reason.set_other_label(diagnosis_.confusion().other_label());
    }
    return reason;
  }

  void NameOperator() {
    if (!std::exchange(operator_named_, true)) AddOperator(diagnosis_.review(), reasons_);
  }

  void AddFindings() {
    AddFlattery(measurement_, settings_, diagnosis_, reasons_);
    NameOperator();
    if (const auto& classes = measurement_.classes();
        diagnosis_.guess_meets_target() && !HasRateLimits(settings_) && classes.size() > 1) {
      v1::CodedReason& reason = Add(v1::REASON_GUESS_MEETS_TARGET);
      reason.set_label(
          std::ranges::max_element(classes, {}, &v1::ClassCount::sample_count)->label());
      if (settings_.has_good_label()) reason.set_other_label(settings_.good_label());
    }
  }

  bool DefectsAreRare() const { return checkpoint_.guess_error() < kRareShare; }

  bool NothingIsLearned() const {
    return diagnosis_.doubt() == v1::DOUBT_NO_BETTER_THAN_GUESS &&
           !LeadsGuess(measurement_.evidence());
  }

  const v1::Measurement& measurement_;
  const v1::Settings& settings_;
  const v1::Checkpoint& checkpoint_;
  const v1::Diagnosis& diagnosis_;
  const int samples_left_;
  bool operator_named_ = false;
  Reasons reasons_;
};

}  // namespace

Reasons GiveReasons(const v1::Measurement& measurement, const v1::Settings& settings,
                    const v1::Checkpoint& checkpoint) {
  return Reasoner(measurement, settings, checkpoint).Give();
}

}  // namespace forewarn
