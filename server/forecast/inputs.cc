#include "server/forecast/inputs.h"

#include <algorithm>
#include <cmath>

#include "server/forecast/forward_errors.h"
#include "server/measure/curve.h"
#include "server/measure/learner_choice.h"
#include "server/measure/measure.h"
#include "server/measure/signals.h"

namespace forewarn {
namespace {

// Keeps a share of an error that is nearly 0 from being pure noise.
constexpr double kLeastDivisor = 0.05;

template <typename Measured>
double Signal(const Measured& measured, const char* name, double otherwise = 0) {
  const auto signal = measured.signals().find(name);
  return signal == measured.signals().end() ? otherwise : signal->second;
}

// What an input is worked out from. Its errors are on the arcsine scale.
struct Subject {
  const v1::Measurement& measurement;
  double planned_samples = 0;
  // The learners that every station has. Opting in to another must not move their forecasts.
  std::span<const int> standard;
  // For an input that all learners share, the standard one with the lowest error.
  int learner = 0;

  const v1::LearnerMeasurement& measured() const { return measurement.learners(learner); }
  double parts() const { return measurement.part_count(); }
  double noise() const { return 0.5 / std::sqrt(parts()); }
  double error() const { return Stabilize(measured().error()); }
  double variance() const { return error() - Stabilize(measured().bias()); }
  double guess() const { return Stabilize(GuessError(measurement)); }

  // How far the error lies above a signal. One that was not measured says nothing.
  template <typename Measured>
  double Above(const Measured& owner, const char* signal) const {
    return error() - Stabilize(Signal(owner, signal, measured().error()));
  }
  double Above(const char* signal) const { return Above(measurement, signal); }

  // The error at a point of the learning curve, counted from its end.
  double CurveError(int from_end) const {
    const auto& curve = measured().curve();
    return curve.empty() ? error() : Stabilize(curve[curve.size() - from_end].error());
  }
  double early_gain() const { return CurveError(3) - error(); }

  double forward_gap() const {
    return measurement.unsteady() ? Stabilize(ForwardError(measurement, learner)) - error() : 0;
  }
  double forward_spread() const {
    return measurement.unsteady() ? ForwardSpread(measurement, learner).beyond_noise : 0;
  }

  Subject For(int other) const { return {measurement, planned_samples, standard, other}; }

  double Mean(double (Subject::*value)() const) const {
    double sum = 0;
    for (const int other : standard) sum += (For(other).*value)();
    return sum / standard.size();
  }

  Subject Leader() const {
    return For(*std::ranges::min_element(
        standard, {}, [&](int other) { return measurement.learners(other).error(); }));
  }

  Subject Named(std::string_view name) const {
    const auto& learners = measurement.learners();
    const auto found = std::ranges::find(learners, name, &v1::LearnerMeasurement::learner);
    return found == learners.end() ? *this : For(found - learners.begin());
  }
};

// The share of the removable error that the plan removes, if that error decays as a power of the
// training size. It shrinks once hundreds of parts have given no learner a lead over the guess.
double Headroom(const Subject& s) {
  constexpr double kDecay = 0.2;
  // A lead below this share of the guess's error is as good as none.
  constexpr double kNoLead = 0.08;
  // No lead takes away this share of the headroom at most, and half as much at kFutileParts.
  constexpr double kMostFutility = 0.9;
  constexpr double kFutileParts = 400;
  const double growth =
      kFinalShare * s.planned_samples / (kValidationShare * MeasuredSize(s.measurement));
  const double lead =
      std::max(0.0, s.guess() - s.error()) / std::max(s.guess(), kLeastDivisor) / kNoLead;
  const double evidence = std::pow(s.parts() / kFutileParts, 2);
  const double futility = std::exp(-lead * lead) * evidence / (1 + evidence);
  return (1 - std::pow(growth, -kDecay)) * (1 - kMostFutility * futility);
}

// What looking labels up can gain: the error beyond that among exact duplicates, times the share of
// new samples that have a duplicate among the planned ones but none in a training fold.
double DuplicateGain(const Subject& s) {
  const double chance = std::exp(-Signal(s.measurement, kLogCombinations));
  const double share = std::exp(-chance * kValidationShare * MeasuredSize(s.measurement)) -
                       std::exp(-chance * kFinalShare * s.planned_samples);
  return share * std::max(0.0, s.Above(kDuplicateDisagreement));
}

double PlanLength(const Subject& s) {
  const double known = std::max(5000, MeasuredSize(s.measurement));
  return std::pow(std::max(1.0, s.planned_samples / known), 0.15);
}

double SharedValueGap(const Subject& s) { return std::max(0.0, s.Above(kSharedValueDisagreement)); }

// The forward gap, as far as it stands out from noise and from the swings between periods.
double FirmForwardGap(const Subject& s) {
  const double gap = s.forward_gap();
  const double doubt = 2 * std::hypot(s.noise(), s.forward_spread());
  return gap * gap * gap / (gap * gap + doubt * doubt);
}

struct Input {
  std::string_view name;
  // Exactly one is set. `shared` is for a value that is the same for all learners.
  double (*shared)(const Subject&) = nullptr;
  double (*own)(const Subject&) = nullptr;
  double (*of_forecast)(const Inputs&) = nullptr;
};

using S = const Subject&;

double ExpectedGain(const Inputs& i) { return std::max(0.0, i.error() - i.forecast()); }

constexpr Input kInputs[] = {
    {.name = "headroom", .shared = Headroom},
    // The standard deviation that counting the parts gives a rate.
    {.name = "noise", .shared = [](S s) { return s.noise(); }},
    {.name = "root_noise", .shared = [](S s) { return std::sqrt(s.noise()); }},
    // Falls to 1 at 750 parts, in step with the noise.
    {.name = "earliness", .shared = [](S s) { return std::sqrt(std::max(1.0, 750 / s.parts())); }},
    // Grows slowly with how far ahead the end of the plan lies.
    {.name = "distance",
     .shared =
         [](S s) { return std::pow(s.planned_samples / s.measurement.sample_count(), 0.25); }},
    // Grows from 1 as the plan passes the default one and the samples at hand.
    {.name = "plan_length", .shared = PlanLength},
    // These two only tell whether a station is familiar.
    {.name = "log_classes", .shared = [](S s) { return std::log(s.measurement.classes_size()); }},
    {.name = "log_features",
     .shared = [](S s) { return std::log1p(std::max(0.0, Signal(s.measurement, kFeatureCount))); }},

    {.name = "error", .own = [](S s) { return s.error(); }},
    {.name = "variance", .own = [](S s) { return s.variance(); }},
    {.name = "mean_variance", .shared = [](S s) { return s.Mean(&Subject::variance); }},
    // How far the error fell from an eighth of the samples to half, and from there to nine tenths.
    {.name = "early_gain", .own = [](S s) { return s.early_gain(); }},
    {.name = "late_gain", .own = [](S s) { return s.error() - s.CurveError(1); }},
    {.name = "mean_early_gain", .shared = [](S s) { return s.Mean(&Subject::early_gain); }},
    {.name = "overfit", .own = [](S s) { return s.Above(s.measured(), kTrainingError); }},
    {.name = "gap_to_best", .own = [](S s) { return s.error() - s.Leader().error(); }},
    {.name = "gap_to_boosting", .own = [](S s) { return s.error() - s.Named("boosting").error(); }},
    {.name = "gap_to_kernel",
     .own = [](S s) { return s.error() - s.Named("kernel_machine").error(); }},
    {.name = "lead_over_guess", .own = [](S s) { return s.guess() - s.error(); }},
    // How much a flexible learner gains over a rigid one.
    {.name = "complexity",
     .shared =
         [](S s) { return s.Named("naive_bayes").error() - s.Named("random_forest").error(); }},
    // How much more often further neighbours have another label than the nearest has.
    {.name = "neighbor_slope",
     .shared = [](S s) { return s.Above(kNearestDisagreement) - s.Above(kCloseDisagreement); }},
    // How far the error lies above the disagreement among the closest pairs of samples.
    {.name = "tight_gap", .own = [](S s) { return std::max(0.0, s.Above(kTightDisagreement)); }},
    // How far the error lies above that of copying the label of a sample with the same rare values.
    {.name = "shared_value_gap", .own = SharedValueGap},
    {.name = "best_shared_value_gap", .shared = SharedValueGap},
    {.name = "duplicate_gain", .own = DuplicateGain},

    // These are for an unsteady line. The gap is how far the forward error lies above the error.
    {.name = "forward_gap", .own = [](S s) { return s.forward_gap(); }},
    {.name = "forward_rise", .own = [](S s) { return std::max(0.0, s.forward_gap()); }},
    {.name = "firm_forward_gap", .own = FirmForwardGap},
    {.name = "forward_spread", .own = [](S s) { return s.forward_spread(); }},
    // Near 1 only if labels come in long runs, so that a few spells make up the whole campaign.
    {.name = "label_runs",
     .shared =
         [](S s) { return std::pow(std::max(0.0, Signal(s.measurement, kLabelCorrelation)), 4); }},

    {.name = "forecast", .of_forecast = [](const Inputs& i) { return i.forecast(); }},
    {.name = "expected_gain", .of_forecast = ExpectedGain},
    // The share of the error that more samples might remove.
    {.name = "reducible_share",
     .of_forecast =
         [](const Inputs& i) {
           return (ExpectedGain(i) + i.variance()) / std::max(i.error(), kLeastDivisor);
         }},
};

static_assert(std::size(kInputs) <= Inputs::kCapacity, "raise Inputs::kCapacity");

std::vector<int> StandardLearners(const v1::Measurement& measurement) {
  std::vector<int> standard;
  for (int l = 0; l < measurement.learners_size(); ++l) {
    if (!IsOptIn(measurement.learners(l).learner())) standard.push_back(l);
  }
  return standard;
}

}  // namespace

double GuessError(const v1::Measurement& measurement) { return Signal(measurement, kGuessError); }

std::optional<int> FindInput(std::string_view name) {
  const auto* input = std::ranges::find(kInputs, name, &Input::name);
  if (input == std::end(kInputs)) return std::nullopt;
  return input - kInputs;
}

std::vector<Inputs> Inputs::Of(const v1::Measurement& measurement, int planned_samples) {
  const std::vector<int> standard = StandardLearners(measurement);
  const Subject leader = Subject{measurement, 1.0 * planned_samples, standard}.Leader();
  Inputs shared;
  for (size_t i = 0; i < std::size(kInputs); ++i) {
    if (kInputs[i].shared != nullptr) shared.values_[i] = kInputs[i].shared(leader);
  }

  std::vector<Inputs> all(measurement.learners_size(), shared);
  for (int l = 0; l < measurement.learners_size(); ++l) {
    const Subject subject = leader.For(l);
    for (size_t i = 0; i < std::size(kInputs); ++i) {
      if (kInputs[i].own != nullptr) all[l].values_[i] = kInputs[i].own(subject);
    }
    all[l].error_ = subject.error();
    all[l].variance_ = subject.variance();
    all[l].set_forecast(subject.error());
  }
  return all;
}

Inputs Inputs::OfLeader(const v1::Measurement& measurement) {
  const std::vector<int> standard = StandardLearners(measurement);
  const int leader = Subject{measurement, 0, standard}.Leader().learner;
  return Of(measurement, measurement.sample_count())[leader];
}

void Inputs::set_forecast(double forecast) {
  forecast_ = std::max(0.0, forecast);
  for (size_t i = 0; i < std::size(kInputs); ++i) {
    if (kInputs[i].of_forecast != nullptr) values_[i] = kInputs[i].of_forecast(*this);
  }
}

}  // namespace forewarn
