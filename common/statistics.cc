#include "common/statistics.h"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

namespace forewarn {
namespace {

constexpr double kRisk = 0.05;

constexpr double kMostParts = 1e9;

// Below this, a count is rounding residue.
constexpr double kNoCount = 1e-3;

// Long doubles are slow and differ between processors.
using Doubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

// The last value from `low` to `high` that passes a test which larger values fail.
template <typename Test>
double Bisect(double low, double high, Test passes) {
  while (high - low > kNoCount) {
    const double middle = (low + high) / 2;
    (passes(middle) ? low : high) = middle;
  }
  return low;
}

double LogLikelihood(Tally tally) {
  const auto term = [&](double count) {
    return count > 0 ? count * std::log(count / tally.total) : 0;
  };
  return term(tally.count) + term(tally.total - tally.count);
}

}  // namespace

double UpperBound(double count, double total) {
  if (total - count < kNoCount) return 1;
  return boost::math::ibeta_inv(std::max(count, 0.0) + 1, total - count, 1 - kRisk, Doubles());
}

double LowerBound(double count, double total) { return 1 - UpperBound(total - count, total); }

double LargestCountWithin(double (*bound)(double, double), double total, double limit) {
  if (bound(0, total) > limit) return -1;
  if (bound(total, total) <= limit) return total;
  return Bisect(0, total, [&](double count) { return bound(count, total) <= limit; });
}

bool IsProvenWithin(Tally tally, double limit) {
  if (limit >= 1) return true;
  return tally.total > 0 && tally.rate() < limit &&
         boost::math::ibeta(tally.count + 1, tally.total - tally.count, limit, Doubles()) >=
             1 - kRisk;
}

double TotalToProve(double rate, double limit) {
  const auto unproven = [&](double total) { return !IsProvenWithin({rate * total, total}, limit); };
  double enough = 1;
  while (unproven(enough)) {
    enough *= 2;
    if (enough > kMostParts) return INFINITY;
  }
  return Bisect(enough / 2, enough, unproven);
}

int PartsToProve(Tally tally, double limit) {
  const auto unproven = [&](double more) {
    return UpperBound(tally.count, tally.total + more) > limit;
  };
  if (!unproven(0)) return 0;
  double enough = 1;
  while (enough < kMostParts && unproven(enough)) enough = std::min(2 * enough, kMostParts);
  return static_cast<int>(Bisect(0, enough, unproven)) + 1;
}

double Excess(Tally tally, Tally reference) {
  tally.count -= 0.5;
  reference.count += 0.5;
  if (reference.total <= 0 || tally.rate() <= reference.rate()) return 0;
  const double gain =
      LogLikelihood(tally) + LogLikelihood(reference) - LogLikelihood(tally + reference);
  return std::sqrt(std::max(2 * gain, 0.0));
}

double Stabilize(double rate) { return std::asin(std::sqrt(std::clamp(rate, 0.0, 1.0))); }

double Unstabilize(double angle) {
  const double root = std::sin(std::clamp(angle, 0.0, std::numbers::pi / 2));
  return root * root;
}

Spread SpreadOf(std::span<const Tally> periods) {
  Tally angles;
  Tally squares;
  double freedom = -1;
  for (const Tally& period : periods) {
    if (period.total == 0) continue;
    // Anscombe's constants keep the noise even where there are hardly any mistakes.
    const double angle = Stabilize((period.count + 0.375) / (period.total + 0.75));
    angles.Add(angle, period.total);
    squares.Add(angle * angle, period.total);
    ++freedom;
  }
  if (freedom < 1) return {};
  // Counting gives each period's angle a variance of a quarter over its parts.
  const double chi_squared = 4 * std::max(0.0, squares.count - angles.count * angles.rate());
  // Wilson and Hilferty's cube root makes that nearly normal.
  const double variance = 2 / (9 * freedom);
  return {.beyond_noise = std::sqrt(std::max(0.0, chi_squared - freedom) / (4 * angles.total)),
          .excess = (std::cbrt(chi_squared / freedom) - 1 + variance) / std::sqrt(variance)};
}

double CriticalExcess(double probability) {
  return std::numbers::sqrt2 * boost::math::erfc_inv(2 * probability, Doubles());
}

}  // namespace forewarn
