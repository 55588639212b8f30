#include "server/verdict/operating_point.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "server/verdict/candidates.h"

namespace forewarn {
namespace {

// A rate plus about what its inflation adds to its upper bound.
double Handicapped(Tally tally, double inflation) {
  constexpr double kStandardErrors = 1.645;
  const double variance =
      std::max(tally.rate() * (1 - tally.rate()), 0.0) / std::max(tally.total, 1.0);
  return tally.rate() + kStandardErrors * std::sqrt(variance) * (std::sqrt(inflation) - 1);
}

// Ranks candidates by their worst rate relative to its limit.
class Chooser {
 public:
  Chooser(std::span<const Candidate> candidates, const ByMistake<double>& limits)
      : candidates_(candidates), limits_(limits) {
    for (const Mistake kind : kMistakeKinds) {
      const double total = candidates.front().all[kind].total;
      provable_[kind] = LargestCountWithin(UpperBound, total, limits[kind]) / total;
    }
  }

  const Candidate& Best() const {
    return *std::ranges::min_element(candidates_, {}, [&](const Candidate& candidate) {
      return Cost(candidate, ByMistake<Tally>());
    });
  }

  const Candidate& BestWithout(size_t slice) const {
    return *std::ranges::min_element(candidates_, {}, [&](const Candidate& candidate) {
      return Cost(candidate, candidate.slices[slice]);
    });
  }

 private:
  // A point that proves the limits comes before any that does not. Once it has this much room to
  // spare, fewer mistakes matter more than further room.
  static constexpr double kEnoughRoom = 0.6;
  static constexpr double kTiny = 1e-9;

  std::array<double, 3> Cost(const Candidate& candidate, const ByMistake<Tally>& left_out) const {
    bool proven = true;
    double of_provable = kEnoughRoom;
    double of_limit = kEnoughRoom;
    double rates = 0;
    for (const Mistake kind : kMistakeKinds) {
      const double rate =
          Handicapped(candidate.all[kind] - left_out[kind], candidate.inflations[kind]);
      proven = proven && rate <= provable_[kind] + kTiny;
      of_provable = std::max(of_provable, rate / (provable_[kind] + kTiny));
      of_limit = std::max(of_limit, rate / (limits_[kind] + kTiny));
      rates += rate;
    }
    return {proven ? of_provable : 2 + of_limit, rates, std::abs(candidate.threshold - 0.5)};
  }

  std::span<const Candidate> candidates_;
  ByMistake<double> limits_;
  // The highest rates whose upper bounds meet the limits; negative while parts are too few.
  ByMistake<double> provable_;
};

// Whether any candidate's lower bounds for the plan meet all the limits.
bool WithinReach(std::span<const Candidate> candidates, const ByMistake<double>& limits,
                 const Growth& growth) {
  ByMistake<double> most;
  for (const Mistake kind : kMistakeKinds) {
    most[kind] = LargestCountWithin(LowerBound, candidates.front().all[kind].total,
                                    limits[kind] / std::max(growth.LowestShare(), 1e-9));
  }
  return std::ranges::any_of(candidates, [&](const Candidate& candidate) {
    return std::ranges::all_of(
        kMistakeKinds, [&](Mistake kind) { return candidate.all[kind].count <= most[kind]; });
  });
}

}  // namespace

ByMistake<double> LimitsOf(const v1::Settings& settings) {
  return {settings.has_max_escape() ? settings.max_escape() : kImpliedLimit,
          settings.has_max_overkill() ? settings.max_overkill() : kImpliedLimit,
          settings.has_target_error() ? settings.target_error() : 1};
}

void JudgeLimits(const v1::Evidence& evidence, const v1::Settings& settings,
                 const std::function<Growth(const std::string& learner)>& growth_of,
                 v1::Diagnosis& diagnosis) {
  diagnosis.set_limit_status(v1::LIMIT_STATUS_UNDECIDED);
  const std::vector<Candidate> candidates = ListCandidates(evidence);
  if (candidates.empty()) return;
  const ByMistake<double> limits = LimitsOf(settings);
  const Chooser chooser(candidates, limits);
  const Candidate& best = chooser.Best();
  ByMistake<Tally> held_out;
  for (size_t slice = 0; slice < best.slices.size(); ++slice) {
    const Candidate& chosen = chooser.BestWithout(slice);
    for (const Mistake kind : kMistakeKinds)
      held_out[kind] = held_out[kind] + chosen.slices[slice][kind];
  }

  // The slices may have chosen other points, so the bounds also cover the best one's own counts.
  const Growth growth = growth_of(best.learner->learner());
  ByMistake<v1::MistakeRate> rates;
  ByMistake<int> needed = {};
  bool met = true;
  bool on_track = true;
  for (const Mistake kind : kMistakeKinds) {
    const auto [fewest, most] = std::minmax(held_out[kind].count, best.all[kind].count);
    const double inflation = best.inflations[kind];
    rates[kind] = ForecastRate({held_out[kind], fewest, most, inflation},
                               kind == kEscape ? Side::kDefective : Side::kGood, growth);
    needed[kind] = std::ceil(std::min(
        1e9, inflation *
                 PartsToProve({most / inflation, held_out[kind].total / inflation}, limits[kind])));
    met = met && rates[kind].upper() <= limits[kind];
    on_track = on_track && rates[kind].final_upper() <= limits[kind];
  }
  if (met || on_track) {
    diagnosis.set_limit_status(met ? v1::LIMIT_STATUS_MET : v1::LIMIT_STATUS_ON_TRACK);
  } else if (!WithinReach(candidates, limits, growth)) {
    diagnosis.set_limit_status(v1::LIMIT_STATUS_OUT_OF_REACH);
  }

  v1::OperatingPoint& point = *diagnosis.mutable_operating_point();
  point.set_learner(best.learner->learner());
  point.set_threshold(best.threshold);
  *point.mutable_escape() = rates[kEscape];
  *point.mutable_overkill() = rates[kOverkill];
  *point.mutable_error() = rates[kError];
  if (settings.has_max_escape()) point.set_defective_parts_needed(needed[kEscape]);
  if (settings.has_max_overkill()) point.set_good_parts_needed(needed[kOverkill]);
}

}  // namespace forewarn
