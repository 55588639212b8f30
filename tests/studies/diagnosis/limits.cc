#include <fmt/core.h>

#include <array>
#include <cmath>
#include <map>

#include "server/measure/forward_tests.h"
#include "server/table/groups.h"
#include "tests/studies/diagnosis/studies.h"
#include "tests/studies/diagnosis/true_rates.h"
#include "tests/support/campaign.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

constexpr double kImbalanced = 0.8;
constexpr size_t kCampaignSize = 1400;
constexpr size_t kLargestPlan = 5000;
constexpr int kFolds = 5;

// The commonest label, which stands for good parts, and its share.
std::pair<std::string, double> Commonest(const DataSet& data) {
  std::map<std::string, double> shares;
  for (const v1::Sample& sample : data.samples) shares[sample.label()] += 1.0 / data.samples.size();
  return *std::ranges::max_element(shares, {}, [](const auto& entry) { return entry.second; });
}

// How often one rate's bounds held, and how far its forecasts missed.
struct Coverage {
  std::array<Tally, 4> held;
  Tally miss_of_forecast;
  Tally miss_of_rate;

  void Add(const v1::MistakeRate& rate, double now, double final) {
    held[0].Add(now >= rate.lower(), 1);
    held[1].Add(now <= rate.upper(), 1);
    held[2].Add(final >= rate.final_lower(), 1);
    held[3].Add(final <= rate.final_upper(), 1);
    miss_of_forecast.Add(std::abs(rate.final_predicted() - final), 1);
    miss_of_rate.Add(std::abs(rate.rate() - final), 1);
  }

  void Print(const std::string& name) const {
    fmt::print("| {} | {} |", name, held[0].total);
    for (const Tally& tally : held) fmt::print(" {:.1f}% |", 100 * tally.rate());
    fmt::print(" {:.1f} | {:.1f} |\n", 100 * miss_of_forecast.rate(), 100 * miss_of_rate.rate());
  }
};

class LimitsStudy {
 public:
  void Add(const DataSet& data, int shuffles) {
    const std::string good = Commonest(data).first;
    const int planned = std::min(kLargestPlan, data.samples.size() * (kFolds - 1) / kFolds);
    const Table table = TableOf(data);
    const TrueRates final(table, FoldSplits(FindGroups(table), 0, kFolds, planned), good);
    for (int seed = 0; seed < shuffles; ++seed) {
      const DataSet shuffled = Shuffled(data, seed);
      const v1::Campaign campaign =
          MeasureCampaign(Slice(shuffled, 0, std::min<size_t>(kCampaignSize, planned)), good);
      CheckBounds(shuffled, campaign, good, planned, final);
      CheckVerdicts(campaign, good, planned, final);
    }
    ++set_count_;
  }

  void Print() const {
    fmt::print("{} data sets\n\n", set_count_);
    fmt::print(
        "| Rate | Cases | Lower, now | Upper, now | Lower, final | Upper, final | Forecast's miss "
        "| Today's rate's miss |\n|---|---|---|---|---|---|---|---|\n");
    for (const auto& [name, coverage] : coverages_) coverage.Print(name);
    fmt::print("\n| Campaigns | Share |\n|---|---|\n");
    for (const auto& [name, tally] : verdicts_) fmt::print("| {} | {} |\n", name, Share(tally));
  }

 private:
  static std::vector<v1::Checkpoint> Judge(const v1::Campaign& campaign, v1::Settings settings,
                                           int planned) {
    settings.set_planned_samples(planned);
    return JudgeCampaign(campaign, settings);
  }

  void CheckBounds(const DataSet& shuffled, const v1::Campaign& campaign, const std::string& good,
                   int planned, const TrueRates& final) {
    v1::Settings own_answers;
    own_answers.set_good_label(good);
    const std::array judged = {Judge(campaign, own_answers, planned),
                               Judge(campaign, Limits(good, 0.05, 0.2), planned),
                               Judge(campaign, Limits(good, 0.2, 0.05), planned)};
    const Table table = TableOf(Slice(shuffled, 0, 2 * kLargestPlan));
    const std::vector<Row> group_of = FindGroups(table);
    for (size_t i = 0; i < judged[0].size(); ++i) {
      const Row size = judged[0][i].sample_count();
      if (judged[0][i].verdict() == v1::VERDICT_TOO_EARLY || 2 * size > table.row_count()) continue;
      if (size != 300 && size != 600 && size < 1000) continue;
      const Split split = SplitAt(group_of, size);
      const TrueRates now(table, {&split, 1}, good);
      for (const std::vector<v1::Checkpoint>& checkpoints : judged) {
        const v1::OperatingPoint& point = checkpoints[i].diagnosis().operating_point();
        const std::string how = point.has_threshold() ? "chosen threshold" : "own answers";
        const Rates rates_now = now.At(point);
        const Rates final_rates = final.At(point);
        coverages_["escapes, " + how].Add(point.escape(), rates_now.escape, final_rates.escape);
        coverages_["overkill, " + how].Add(point.overkill(), rates_now.overkill,
                                           final_rates.overkill);
      }
    }
  }

  // Limits are set around what the best learner and threshold really reach with the plan.
  void CheckVerdicts(const v1::Campaign& campaign, const std::string& good, int planned,
                     const TrueRates& final) {
    for (const double escape : {0.1, 0.3}) {
      const double overkill = final.LeastOverkill(escape);
      const auto ever = [&](double max_escape, double max_overkill, auto is) {
        return std::ranges::any_of(Judge(campaign, Limits(good, max_escape, max_overkill), planned),
                                   is);
      };
      verdicts_["ever STOP, limits a point above the truth"].Add(
          ever(escape + 0.01, overkill + 0.01, IsStop), 1);
      if (overkill > 0.01) {
        verdicts_["ever a good verdict, limits a point below the truth"].Add(
            ever(escape - 0.01, overkill - 0.01, IsGood), 1);
      }
      if (overkill > 0.08) {
        verdicts_["stopped, limits a quarter of the truth"].Add(
            ever(escape / 4, overkill / 4, IsStop), 1);
      }
      if (overkill < 0.15) {
        verdicts_["a good verdict, limits 20 points above the truth"].Add(
            ever(escape + 0.2, overkill + 0.2, IsGood), 1);
      }
    }
  }

  int set_count_ = 0;
  std::map<std::string, Coverage> coverages_;
  std::map<std::string, Tally> verdicts_;
};

}  // namespace

void StudyLimits(const Corpus& corpus) {
  LimitsStudy study;
  ForEachRealSet(corpus, [&](const DataSet& data) {
    if (Commonest(data).second >= kImbalanced) study.Add(data, 2);
  });
  study.Print();
}

void StudyLimitsForTuning(const Corpus& corpus) {
  LimitsStudy study;
  ForEachRealSet(corpus, [&](const DataSet& whole) {
    const auto [good, share] = Commonest(whole);
    const double good_count = share * whole.samples.size();
    if (share >= kImbalanced || good_count < 2500 || whole.features.size() > 25) return;
    DataSet data = Shuffled(whole, 0);
    double defects_left = good_count * (whole.features.size() % 2 == 0 ? 0.05 : 0.12);
    std::erase_if(data.samples, [&, &label = good](const v1::Sample& sample) {
      return sample.label() != label && --defects_left < 0;
    });
    study.Add(Shuffled(data, 1), 2);
  });
  study.Print();
}

}  // namespace forewarn
