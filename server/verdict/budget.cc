#include "server/verdict/budget.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "proto/limits.h"
#include "server/measure/measure.h"
#include "server/verdict/operating_point.h"
#include "server/verdict/verdict.h"

namespace forewarn {
namespace {

// Rounds a rate up to two digits, so that the figure that is shown is still enough.
double RoundUp(double rate) {
  const double scale = std::pow(10, 1 - std::floor(std::log10(rate)));
  return std::ceil(rate * scale) / scale;
}

class Budgeter {
 public:
  Budgeter(const v1::Measurement& measurement, const v1::Settings& settings,
           const v1::LearnerEvidence& learner, const v1::OperatingPoint& point)
      : candidates_(ListCandidates(learner)),
        limits_(LimitsOf(settings)),
        measured_(MeasuredSize(measurement)),
        at_hand_(measurement.sample_count()) {
    const Candidate& chosen =
        *std::ranges::find(candidates_, point.threshold(), &Candidate::threshold);
    const ByMistake<double> held_out = {point.escape().rate(), point.overkill().rate(),
                                        point.error().rate()};
    for (const Mistake kind : kMistakes) {
      flattery_[kind] = std::max(0.0, held_out[kind] - chosen.all[kind].rate());
      yields_[kind] = chosen.all[kind].total / measured_;
    }
    // Further samples from the line bring no more of the defects that were drawn.
    yields_[kEscape] = std::max(0.0, yields_[kError] - yields_[kOverkill]);
  }

  // The samples in all that prove the limits, if the rates and the share of defects turn out this
  // many standard errors worse than those seen.
  std::optional<int> SamplesToProve(double shift) const {
    double fewest = INFINITY;
    for (const Candidate& candidate : candidates_) {
      double more = 0;
      for (const Mistake kind : kMistakes) {
        const double missing = more < fewest ? MissingParts(candidate, kind, shift) : 0;
        if (missing > 0) more = std::max(more, missing / Yield(kind, shift));
      }
      fewest = std::min(fewest, more);
    }
    if (measured_ + fewest > kMaxSamples) return std::nullopt;
    const double total = std::max(measured_ + fewest, at_hand_ + 1.0);
    return std::ceil(total / kCheckpointStep) * kCheckpointStep;
  }

  std::optional<int> FairDefectsToProve() const {
    double fewest = INFINITY;
    for (const Candidate& candidate : candidates_) {
      if (MissingParts(candidate, kOverkill) > 0 || MissingParts(candidate, kError) > 0) continue;
      fewest = std::min(fewest, MissingParts(candidate, kEscape));
    }
    if (fewest == 0 || fewest > kMaxSamples) return std::nullopt;
    return std::ceil(fewest);
  }

  // The lowest limit on one mistake that this many samples prove beside the other limits.
  std::optional<double> ProvableLimit(Mistake relaxed, int samples) const {
    double lowest = kImpliedLimit;
    for (const Candidate& candidate : candidates_) {
      const auto bound = [&](Mistake kind) {
        const double parts = (candidate.all[kind].total + (samples - measured_) * yields_[kind]) /
                             candidate.inflations[kind];
        return UpperBound(Rate(candidate, kind, 0) * parts, parts);
      };
      const auto holds = [&](Mistake kind) {
        const double limit = kind == relaxed ? lowest : limits_[kind];
        return limit >= 1 || (Rate(candidate, kind, 0) < limit && bound(kind) <= limit);
      };
      if (std::ranges::all_of(kMistakes, holds)) lowest = bound(relaxed);
    }
    if (lowest == kImpliedLimit || lowest <= limits_[relaxed]) return std::nullopt;
    return RoundUp(lowest);
  }

 private:
  double Rate(const Candidate& candidate, Mistake kind, double shift) const {
    const double rate = std::min(1.0, candidate.all[kind].rate() + flattery_[kind]);
    if (shift == 0) return rate;
    const double noise = 0.5 * std::sqrt(candidate.inflations[kind] / candidate.all[kind].total);
    return Unstabilize(Stabilize(rate) + shift * noise);
  }

  double Yield(Mistake kind, double shift) const {
    if (yields_[kind] == 0) return 0;
    return Unstabilize(Stabilize(std::min(1.0, yields_[kind])) -
                       shift * 0.5 / std::sqrt(measured_));
  }

  double MissingParts(const Candidate& candidate, Mistake kind, double shift = 0) const {
    const double needed =
        candidate.inflations[kind] * TotalToProve(Rate(candidate, kind, shift), limits_[kind]);
    return std::max(0.0, needed - candidate.all[kind].total);
  }

  const std::vector<Candidate> candidates_;
  const ByMistake<double> limits_;
  const int measured_;
  const int at_hand_;
  // How much lower the chosen threshold's own rates are than those of parts that did not choose it.
  ByMistake<double> flattery_ = {};
  // The parts at risk of each mistake that one more sample brings.
  ByMistake<double> yields_ = {};
};

}  // namespace

v1::Budget BudgetLimits(const v1::Measurement& measurement, const v1::Settings& settings,
                        const v1::LearnerEvidence& learner, const v1::OperatingPoint& point) {
  const Budgeter budgeter(measurement, settings, learner, point);
  v1::Budget budget;
  if (const auto samples = budgeter.SamplesToProve(-1)) budget.set_least_samples(*samples);
  if (const auto samples = budgeter.SamplesToProve(0)) budget.set_likely_samples(*samples);
  if (const auto samples = budgeter.SamplesToProve(1)) budget.set_most_samples(*samples);
  if (const auto defects = budgeter.FairDefectsToProve(); defects && !measurement.unsteady()) {
    budget.set_fair_defects(*defects);
  }
  const int planned = PlanSize(measurement, settings);
  if (budget.has_likely_samples() && budget.likely_samples() <= planned) return budget;
  if (const auto limit = budgeter.ProvableLimit(kEscape, planned)) {
    budget.set_provable_escape(*limit);
  }
  if (const auto limit = budgeter.ProvableLimit(kOverkill, planned)) {
    budget.set_provable_overkill(*limit);
  }
  return budget;
}

void CountSamplesLeft(int planned_samples, v1::Checkpoint& checkpoint) {
  const int in_plan = planned_samples - checkpoint.sample_count();
  if (checkpoint.verdict() == v1::VERDICT_STOP || checkpoint.verdict() == v1::VERDICT_TARGET_MET) {
    checkpoint.set_samples_saved(in_plan);
    return;
  }
  int to_prove = 0;
  if (const v1::SamplesNeeded& needed = checkpoint.samples_needed();
      checkpoint.has_samples_needed()) {
    to_prove = needed.has_at_most() ? needed.at_most() : in_plan;
  }
  if (const v1::Budget& budget = checkpoint.diagnosis().budget();
      checkpoint.diagnosis().has_budget()) {
    to_prove = std::max(to_prove, budget.has_likely_samples()
                                      ? budget.likely_samples() - checkpoint.sample_count()
                                      : in_plan);
  }
  checkpoint.set_samples_left(to_prove > 0 ? std::min(to_prove, in_plan) : in_plan);
}

}  // namespace forewarn
