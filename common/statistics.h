#pragma once
#include <span>

namespace forewarn {

// Mistakes among independent parts. Either may be fractional, as a mean over repeats or shots is.
struct Tally {
  double count = 0;
  double total = 0;

  double rate() const { return total > 0 ? count / total : 0; }

  void Add(double share, double weight) {
    count += share * weight;
    total += weight;
  }

  friend Tally operator+(Tally a, Tally b) { return {a.count + b.count, a.total + b.total}; }
  friend Tally operator-(Tally a, Tally b) { return {a.count - b.count, a.total - b.total}; }
};

// Clopper and Pearson's exact bounds on a rate, each one-sided at 95%.
double LowerBound(double count, double total);
double UpperBound(double count, double total);

// The largest count whose bound does not exceed the limit; negative if even that of 0 does.
double LargestCountWithin(double (*bound)(double, double), double total, double limit);

// How many more parts, none of them a mistake, bring the upper bound down to the limit. At most a
// billion.
int PartsToProve(Tally tally, double limit);

// Whether the upper bound is within the limit. It is far quicker than finding that bound.
bool IsProvenWithin(Tally tally, double limit);

// How many parts in all bring the upper bound down to the limit, if this share of them are
// mistakes. Infinite if a billion do not.
double TotalToProve(double rate, double limit);

// The ratio of a count's variance to what counting alone explains, at least 1. One more on each
// side keeps a single stray mistake from deciding it.
inline double Inflation(double variance, double counting_variance) {
  return variance > counting_variance ? (variance + 1) / (counting_variance + 1) : 1;
}

// How far a rate lies above a reference rate, in standard errors: the signed root of the
// likelihood-ratio statistic, with a continuity correction. 0 if it does not lie above.
double Excess(Tally tally, Tally reference);

// A rate on the arcsine scale, where its counting noise is the same at every height, and back.
double Stabilize(double rate);
double Unstabilize(double angle);

// How much a rate varies between periods.
struct Spread {
  // The standard deviation on the arcsine scale, less what counting explains.
  double beyond_noise = 0;
  // How far it is above what counting explains, in standard errors.
  double excess = 0;
};

Spread SpreadOf(std::span<const Tally> periods);

// The number of standard errors that chance exceeds with this probability.
double CriticalExcess(double probability);

}  // namespace forewarn
