#include "common/statistics.h"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

namespace forewarn {
namespace {

constexpr double kRisk = 0.05;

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

int PartsToProve(Tally tally, double limit) {
  constexpr double kMostParts = 1e9;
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

double CriticalExcess(double probability) {
  return std::numbers::sqrt2 * boost::math::erfc_inv(2 * probability, Doubles());
}

}  // namespace forewarn
