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

// How the labelling may go on. The factors were chosen on the tuning sets of the labelling study.
struct Luck {
  // How many standard errors worse than those seen the rates and the share of defects turn out.
  double shift = 0;
  // How much faster than the error forecast the rates fall, as a factor on its exponent.
  double learning = 0;
};
constexpr Luck kGoodLuck = {-1, 2};
constexpr Luck kUsualLuck = {0, 1};
constexpr Luck kBadLuck = {1, 0.3};

// Nothing is known of how rates fall past this many samples.
constexpr double kLargestCalibratedPlan = 20'000;

class Budgeter {
 public:
  Budgeter(const v1::Measurement& measurement, const v1::Settings& settings,
           const v1::LearnerEvidence& learner, const v1::OperatingPoint& point, double decay)
      : candidates_(ListCandidates(learner)),
        limits_(LimitsOf(settings)),
        measured_(MeasuredSize(measurement)),
        fair_count_(std::max(1, measured_ - measurement.picked_count())),
        at_hand_(measurement.sample_count()),
        decay_(decay) {
    const Candidate& chosen =
        *std::ranges::find(candidates_, point.threshold(), &Candidate::threshold);
    const ByMistake<double> held_out = {point.escape().rate(), point.overkill().rate(),
                                        point.error().rate()};
    for (const Mistake kind : kMistakeKinds) {
      flattery_[kind] = std::max(0.0, held_out[kind] - chosen.all[kind].rate());
      yields_[kind] = chosen.all[kind].total / fair_count_;
    }
    // Further samples from the line bring no more of the defects that were drawn.
    yields_[kEscape] = std::max(0.0, yields_[kError] - yields_[kOverkill]);
  }

  // The samples in all that prove the limits, in steps of about a twentieth.
  std::optional<int> SamplesToProve(Luck luck) const {
    constexpr int kSteps = 20;
    for (int blocks = at_hand_ / kCheckpointStep + 1; blocks * kCheckpointStep <= kMaxSamples;
         blocks += std::max(1, blocks / kSteps)) {
      const int samples = blocks * kCheckpointStep;
      for (const Candidate& candidate : candidates_) {
        if (Proves(Expect(candidate, samples, luck), limits_)) return samples;
      }
    }
    return std::nullopt;
  }

  std::optional<int> FairDefectsToProve() const {
    double fewest = INFINITY;
    for (const Candidate& candidate : candidates_) {
      const ByMistake<Tally> now = Expect(candidate, measured_, kUsualLuck);
      if (!Proves(now, {1, limits_[kOverkill], limits_[kError]})) continue;
      const double missing =
          TotalToProve(now[kEscape].rate(), limits_[kEscape]) - now[kEscape].total;
      fewest = std::min(fewest, missing * candidate.inflations[kEscape]);
    }
    if (fewest <= 0 || fewest > kMaxSamples) return std::nullopt;
    return std::ceil(fewest);
  }

  // The lowest limit on one mistake that this many samples prove beside the other limits. It counts
  // on no gain from training, since the user will rely on it.
  std::optional<double> ProvableLimit(Mistake relaxed, int samples) const {
    ByMistake<double> limits = limits_;
    limits[relaxed] = kImpliedLimit;
    for (const Candidate& candidate : candidates_) {
      const ByMistake<Tally> expected = Expect(candidate, samples, Luck());
      if (!Proves(expected, limits)) continue;
      limits[relaxed] = UpperBound(expected[relaxed].count, expected[relaxed].total);
    }
    if (limits[relaxed] == kImpliedLimit || limits[relaxed] <= limits_[relaxed])
      return std::nullopt;
    return RoundUp(limits[relaxed]);
  }

 private:
  // The mistakes with this many samples in all, as the bounds will count them.
  ByMistake<Tally> Expect(const Candidate& candidate, int samples, Luck luck) const {
    const auto shifted = [](double rate, double errors, double total) {
      if (errors == 0) return rate;
      return Unstabilize(Stabilize(std::min(rate, 1.0)) + errors * 0.5 / std::sqrt(total));
    };
    const double growth =
        std::max(1.0, std::min<double>(samples, kLargestCalibratedPlan) / measured_);
    ByMistake<Tally> expected;
    for (const Mistake kind : kMistakeKinds) {
      const Tally& seen = candidate.all[kind];
      const double inflation = candidate.inflations[kind];
      const double rate = seen.rate() + flattery_[kind] / std::sqrt(growth);
      const double yield = yields_[kind] > 0 ? shifted(yields_[kind], -luck.shift, fair_count_) : 0;
      expected[kind].Add(shifted(rate, luck.shift, seen.total / inflation) *
                             std::pow(growth, -luck.learning * decay_),
                         (seen.total + (samples - measured_) * yield) / inflation);
    }
    return expected;
  }

  static bool Proves(const ByMistake<Tally>& tallies, const ByMistake<double>& limits) {
    return std::ranges::all_of(
        kMistakeKinds, [&](Mistake kind) { return IsProvenWithin(tallies[kind], limits[kind]); });
  }

  const std::vector<Candidate> candidates_;
  const ByMistake<double> limits_;
  const int measured_;
  const int fair_count_;
  const int at_hand_;
  const double decay_;
  // How much lower the chosen threshold's own rates are than those of parts that did not choose it.
  ByMistake<double> flattery_ = {};
  // The parts at risk of each mistake that one more fair sample brings.
  ByMistake<double> yields_ = {};
};

}  // namespace

v1::Budget BudgetLimits(const v1::Measurement& measurement, const v1::Settings& settings,
                        const v1::LearnerEvidence& learner, const v1::OperatingPoint& point,
                        const Growth& growth) {
  const Budgeter budgeter(measurement, settings, learner, point, growth.decay);
  v1::Budget budget;
  if (const auto samples = budgeter.SamplesToProve(kGoodLuck)) budget.set_least_samples(*samples);
  if (const auto samples = budgeter.SamplesToProve(kUsualLuck)) budget.set_likely_samples(*samples);
  if (const auto samples = budgeter.SamplesToProve(kBadLuck)) budget.set_most_samples(*samples);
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
