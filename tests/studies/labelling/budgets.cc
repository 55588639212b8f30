#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/statistics.h"
#include "server/measure/measure.h"
#include "tests/studies/labelling/line.h"
#include "tests/studies/labelling/studies.h"
#include "tests/support/campaign.h"

namespace forewarn {
namespace {

constexpr int kLargestCampaign = 5'700;

// The rate at which escapes and overkill are about equal.
double EqualRate(const v1::Checkpoint& checkpoint) {
  double rate = 1;
  for (const v1::TradeOffPoint& point : checkpoint.diagnosis().trade_off()) {
    rate = std::min<double>(rate, std::max(point.escape(), point.overkill()));
  }
  return rate;
}

struct BudgetScores {
  // The limits were proven after `before` labels and by `proven`, or never if that is 0.
  void Add(const v1::Budget& budget, int before, int proven) {
    if (!budget.has_likely_samples()) {
      proven_all_the_same.Add(proven > 0, 1);
    } else if (proven > 0 || budget.likely_samples() <= before) {
      const double actual = proven > 0 ? std::sqrt(1.0 * before * proven) : 2.0 * before;
      ratios.push_back(actual / budget.likely_samples());
      below.Add(proven > 0 && proven < budget.least_samples(), 1);
      above.Add(budget.has_most_samples() && before >= budget.most_samples(), 1);
    }
  }

  std::vector<double> ratios;
  Tally below;
  Tally above;
  Tally proven_all_the_same;
};

}  // namespace

void StudyBudgets(const std::filesystem::path& corpus, bool tuning) {
  BudgetScores scores;
  ForEachLine(corpus, tuning, [&](const Line& line) {
    const Labels pool = line.Pool(0);
    if (line.defect_share() > 0.5 || pool.size() < kLargestCampaign) return;
    std::vector<v1::Measurement> measurements;
    for (int size = 200; size <= kLargestCampaign; size += 200) {
      if (!IsNeverSkipped(size) && size + 200 < kLargestCampaign) continue;
      measurements.push_back(line.Measure(std::span(pool).first(size)));
    }
    const auto judge = [&](const v1::Measurement& measurement, double limit) {
      return CheckpointFor(measurement, Limits(line.good_label(), limit, limit), kLargestCampaign);
    };
    const double reachable = EqualRate(judge(measurements.back(), 0.1));
    for (const double slack : {0.6, 0.8, 1.0, 1.2, 1.5}) {
      const double limit = std::min(0.45, slack * reachable + 0.01);
      std::vector<v1::Budget> budgets;
      int before = 0;
      int proven = 0;
      for (const v1::Measurement& measurement : measurements) {
        const v1::Checkpoint checkpoint = judge(measurement, limit);
        if (checkpoint.verdict() == v1::VERDICT_TARGET_MET) {
          proven = checkpoint.sample_count();
          break;
        }
        before = checkpoint.sample_count();
        if (checkpoint.verdict() != v1::VERDICT_TOO_EARLY && checkpoint.diagnosis().has_budget()) {
          budgets.push_back(checkpoint.diagnosis().budget());
        }
      }
      for (const v1::Budget& budget : budgets) scores.Add(budget, before, proven);
    }
  });
  std::ranges::sort(scores.ratios);
  const auto quartile = [&](int which) {
    return scores.ratios.at(scores.ratios.size() * which / 4);
  };
  fmt::print(
      "{} totals. The labels taken over those said: median {:.2f}, quartiles {:.2f} and {:.2f}.\n"
      "Below the range: {:.0f}%. Above it: {:.0f}%.\nProven though no total was given: {} of {}.\n",
      scores.ratios.size(), quartile(2), quartile(1), quartile(3), 100 * scores.below.rate(),
      100 * scores.above.rate(), scores.proven_all_the_same.count,
      scores.proven_all_the_same.total);
}

}  // namespace forewarn
