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
constexpr double kFalseLeniencyRisk = 0.001;

constexpr std::array kConfidenceSteps = {0.6, 0.75, 0.9};

// Mistakes against the consensus, by stratum.
using Strata = std::map<uint32_t, Tally>;

uint32_t StratumOf(const Consensus& consensus, Row row) {
  const uint32_t favourite = consensus.Favourite(row);
  const auto step = std::ranges::upper_bound(kConfidenceSteps, consensus.Share(row, favourite));
  return (step - kConfidenceSteps.begin()) * kMaxClasses + favourite;
}

// One operator's mistakes of one kind, beside the others'.
struct Mistakes {
  Tally tally;
  double at_others_rates = 0;
  // In standard errors; 0 if they are no more than the others would make.
  double excess = 0;
};

Mistakes Compare(const Strata& own, const Strata& everyone) {
  Tally tally;
  double at_others_rates = 0;
  // Of the operator's mistakes, in the strata that others share, if operators were alike.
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
  Mistakes mistakes = {tally, at_others_rates};
  // A scaled Poisson deviance, because small counts have a longer tail than the normal curve.
  seen -= 0.5;
  if (seen > mean && variance > 0) {
    const double deviance = 2 * (seen * std::log(seen / mean) - (seen - mean));
    mistakes.excess = std::sqrt(std::max(0.0, deviance) * mean / variance);
  }
  return mistakes;
}

}  // namespace

std::vector<v1::OperatorSummary> CompareOperators(const Table& table, std::span<const Row> group_of,
                                                  const Consensus& consensus, uint32_t good_class) {
  const Dictionary& names = table.operators().categories();
  std::vector<v1::OperatorSummary> summaries(names.size());
  // The last entries are everyone's.
  std::vector<Strata> disagreements(names.size() + 1);
  std::vector<Strata> escapes(names.size() + 1);
  std::vector<Strata> passes(names.size() + 1);
  std::unordered_set<uint64_t> judged;
  for (Row row = 0; row < table.row_count(); ++row) {
    const uint32_t person = table.operators().codes()[row];
    // An operator's further labels for a part are no further evidence.
    if (person == kMissing || !judged.insert(uint64_t{person} << 32 | group_of[row]).second) {
      continue;
    }
    const uint32_t label = table.labels().codes()[row];
    const uint32_t favourite = consensus.Favourite(row);
    const uint32_t stratum = StratumOf(consensus, row);
    for (const uint32_t entry : {person, names.size()}) {
      disagreements[entry][stratum].Add(favourite != label, 1);
      if (favourite != good_class) escapes[entry][stratum].Add(label == good_class, 1);
      passes[entry][stratum].Add(label == good_class, 1);
    }
    if (favourite == good_class && label != good_class) {
      summaries[person].set_overkill_count(summaries[person].overkill_count() + 1);
    }
  }
  for (uint32_t person = 0; person < names.size(); ++person) {
    const Mistakes all = Compare(disagreements[person], disagreements.back());
    const Mistakes passed = Compare(escapes[person], escapes.back());
    // Someone who passes defects also rejects less, which hides it in the overall disagreement.
    // Where the learners see only a few of the defects, the other parts must supply the proof.
    const double leniency = std::max(passed.excess, Compare(passes[person], passes.back()).excess);
    const bool lenient = passed.excess > CriticalExcess(0.05) &&
                         leniency > CriticalExcess(kFalseLeniencyRisk / names.size());
    v1::OperatorSummary& summary = summaries[person];
    summary.set_name(names.text(person));
    summary.set_part_count(std::lround(all.tally.total));
    summary.set_disagreement(all.tally.rate());
    summary.set_expected_disagreement(all.at_others_rates / all.tally.total);
    summary.set_defective_part_count(std::lround(passed.tally.total));
    summary.set_escape_count(std::lround(passed.tally.count));
    summary.set_expected_escape_count(passed.at_others_rates);
    summary.set_passes_defects(lenient);
    summary.set_stands_out(lenient ||
                           all.excess > CriticalExcess(kFalseAccusationRisk / names.size()));
  }
  return summaries;
}

}  // namespace forewarn
