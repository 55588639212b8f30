#include "server/measure/evidence/operators.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <unordered_set>

#include "common/statistics.h"

namespace forewarn {
namespace {

// The chance of naming anyone wrongly at one checkpoint. Successive checkpoints share most of their
// samples, so a campaign's risk is only about ten times as much.
constexpr double kFalseAccusationRisk = 0.004;

constexpr std::array kConfidenceSteps = {0.6, 0.75, 0.9};

// Disagreements with the consensus, by stratum.
using Strata = std::map<uint32_t, Tally>;

uint32_t StratumOf(const Consensus& consensus, Row row) {
  const uint32_t favourite = consensus.Favourite(row);
  const auto step = std::ranges::upper_bound(kConfidenceSteps, consensus.Share(row, favourite));
  return (step - kConfidenceSteps.begin()) * kMaxClasses + favourite;
}

v1::OperatorSummary Compare(const Strata& own, const Strata& everyone, double critical_excess) {
  Tally tally;
  double at_others_rates = 0;
  // Of the operator's disagreements, in the strata that others share, if operators were alike.
  double seen = 0;
  double mean = 0;
  double variance = 0;
  for (const auto& [stratum, mine] : own) {
    const Tally all = everyone.at(stratum);
    const Tally others = all - mine;
    tally = tally + mine;
    at_others_rates += mine.total * (others.total > 0 ? others : mine).rate();
    if (others.total == 0) continue;
    seen += mine.count;
    mean += mine.total * all.rate();
    variance += mine.total * all.rate() * (1 - all.rate()) * others.total / (all.total - 1);
  }
  v1::OperatorSummary summary;
  summary.set_part_count(std::lround(tally.total));
  summary.set_disagreement(tally.rate());
  summary.set_expected_disagreement(at_others_rates / tally.total);
  // A scaled Poisson deviance, because small counts have a longer tail than the normal curve.
  seen -= 0.5;
  if (seen > mean && variance > 0) {
    const double deviance = 2 * (seen * std::log(seen / mean) - (seen - mean));
    summary.set_stands_out(deviance * mean / variance > critical_excess * critical_excess);
  }
  return summary;
}

}  // namespace

std::vector<v1::OperatorSummary> CompareOperators(const Table& table, std::span<const Row> group_of,
                                                  const Consensus& consensus) {
  const Dictionary& names = table.operators().categories();
  std::vector<Strata> strata(names.size());
  Strata everyone;
  std::unordered_set<uint64_t> judged;
  for (Row row = 0; row < table.row_count(); ++row) {
    const uint32_t person = table.operators().codes()[row];
    // An operator's further labels for a part are no further evidence.
    if (person == kMissing || !judged.insert(uint64_t{person} << 32 | group_of[row]).second)
      continue;
    const bool disagrees = consensus.Favourite(row) != table.labels().codes()[row];
    const uint32_t stratum = StratumOf(consensus, row);
    strata[person][stratum].Add(disagrees, 1);
    everyone[stratum].Add(disagrees, 1);
  }
  std::vector<v1::OperatorSummary> summaries;
  for (uint32_t person = 0; person < names.size(); ++person) {
    summaries.push_back(
        Compare(strata[person], everyone, CriticalExcess(kFalseAccusationRisk / names.size())));
    summaries.back().set_name(names.text(person));
  }
  return summaries;
}

}  // namespace forewarn
