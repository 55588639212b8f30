// Measures how often the classifier of a campaign's first TARGET_MET keeps its limits on rows that
// it has not seen. Prints a Markdown table.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "common/statistics.h"
#include "proto/settings.h"
#include "server/model/promise.h"
#include "server/model/validation.h"
#include "server/table/label_order.h"
#include "server/verdict/checkpoint.h"
#include "tests/studies/corpus.h"
#include "tests/support/campaign.h"
#include "tests/support/known_floors.h"

namespace forewarn {
namespace {

constexpr size_t kCampaignRows = 2000;
constexpr size_t kLeastUnseenRows = 2000;
constexpr size_t kMostUnseenRows = 10'000;
// Of the unsealed sets, every so-manyth is taken.
constexpr int kTuningStep = 3;

std::string CommonestLabel(const DataSet& data) {
  std::map<std::string, int> counts;
  for (const v1::Sample& sample : data.samples) ++counts[sample.label()];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

std::vector<v1::Settings> Goals(const std::string& good) {
  std::vector<v1::Settings> goals;
  for (const double error : {0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.14, 0.2, 0.25, 0.3, 0.35, 0.4}) {
    goals.push_back(ErrorTarget(error));
  }
  for (const double escape : {0.02, 0.05, 0.1, 0.2}) {
    for (const double overkill : {0.05, 0.2}) goals.push_back(Limits(good, escape, overkill));
    goals.emplace_back(Limits(good, escape, 0)).clear_max_overkill();
    goals.emplace_back(Limits(good, 0, escape)).clear_max_escape();
    goals.emplace_back(Limits(good, escape, 0.4)).set_target_error(1.5 * escape);
  }
  return goals;
}

// One data set's campaign, and the rows after it.
class Trial {
 public:
  Trial(DataSet data, uint64_t seed) : good_(CommonestLabel(data)) {
    ShuffleParts(data.features, seed, data.samples);
    const auto rest = std::span(data.samples).subspan(kCampaignRows);
    unseen_.assign(rest.begin(), rest.begin() + std::min(rest.size(), kMostUnseenRows));
    data.samples.resize(kCampaignRows);
    data_ = std::move(data);
    campaign_ = MeasureCampaign(data_, good_);
  }

  const std::string& good() const { return good_; }

  std::optional<v1::Promise> FirstPromise(const v1::Settings& goal) const {
    for (const v1::Measurement& measurement : campaign_.measurements()) {
      const v1::Checkpoint checkpoint =
          MakeCheckpoint(measurement, goal, ShippedCalibration()).value();
      if (checkpoint.verdict() == v1::VERDICT_TARGET_MET) return PromiseOf(checkpoint, goal);
    }
    return std::nullopt;
  }

  // Many goals lead to the same classifier, so its rates are kept. Its limits are not the goal's.
  const v1::ValidateResponse& RatesOf(v1::Promise promise) {
    const auto [entry, added] =
        rates_.try_emplace({promise.sample_count(), promise.learner(),
                            promise.has_threshold() ? promise.threshold() : -1});
    if (!added) return entry->second;
    Table table(data_.features);
    table.Append(std::span(data_.samples).first(promise.sample_count()));
    promise.mutable_settings()->set_good_label(good_);
    const Classifier classifier = Classifier::Train(data_.features, table, promise).value();
    ValidationOptions options;
    options.skip_seen = true;
    return entry->second = Validate(classifier, unseen_, options).value();
  }

 private:
  std::string good_;
  DataSet data_;
  std::vector<v1::Sample> unseen_;
  v1::Campaign campaign_;
  std::map<std::tuple<int, std::string, double>, v1::ValidateResponse> rates_;
};

class PromiseStudy {
 public:
  void Add(const DataSet& data, uint64_t seed) {
    if (data.samples.size() < kCampaignRows + kLeastUnseenRows) return;
    Trial trial(data, seed);
    for (const v1::Settings& goal : Goals(trial.good())) {
      const std::optional<v1::Promise> promise = trial.FirstPromise(goal);
      if (promise) Count(data.name, *promise, trial.RatesOf(*promise));
    }
    ++campaign_count_;
  }

  void Print() const {
    fmt::print(
        "{} campaigns\n\n| Limits | Classifiers | Kept | Clearly broken |\n|---|---|---|---|\n",
        campaign_count_);
    for (const auto& [name, row] : rows_) {
      fmt::print("| {} | {} | {:.1f}% | {:.1f}% |\n", name, row.kept.total, 100 * row.kept.rate(),
                 100 * row.broken.rate());
    }
  }

 private:
  struct Shares {
    void Add(bool is_kept, bool is_broken) {
      kept.Add(is_kept, 1);
      broken.Add(is_broken, 1);
    }

    Tally kept;
    Tally broken;
  };

  void Count(const std::string& name, const v1::Promise& promise,
             const v1::ValidateResponse& rates) {
    const v1::Settings& goal = promise.settings();
    bool kept = true;
    bool broken = false;
    const auto check = [&](const char* kind, const v1::ValidatedRate& rate, double limit) {
      rows_[kind].Add(rate.rate() <= limit, rate.lower() > limit);
      kept = kept && rate.rate() <= limit;
      broken = broken || rate.lower() > limit;
      if (rate.rate() <= limit) return;
      fmt::print(stderr,
                 "{}: {} at {} samples, threshold {:.3f}: {} {:.4f} of {} parts, limit {}\n", name,
                 promise.learner(), promise.sample_count(), promise.threshold(), kind, rate.rate(),
                 rate.part_count(), limit);
    };
    if (goal.has_target_error()) check("Error", rates.error(), goal.target_error());
    if (goal.has_max_escape()) check("Escapes", rates.escape(), goal.max_escape());
    if (goal.has_max_overkill()) check("Overkill", rates.overkill(), goal.max_overkill());
    rows_["All of a goal"].Add(kept, broken);
    rows_[HasRateLimits(goal) ? "All, at a threshold" : "All, with only an error target"].Add(
        kept, broken);
    // A goal that is met at once is often met by far.
    if (promise.sample_count() >= 500) rows_["All, met at 500 samples or later"].Add(kept, broken);
  }

  int campaign_count_ = 0;
  std::map<std::string, Shares> rows_;
};

// Rare and common defects, label noise, idle features, nominal rules and several classes.
std::vector<DataSet> GeneratedLines(uint64_t seed) {
  const Generated clean = {kCampaignRows + kMostUnseenRows, 4, 0, seed};
  Generated noisy = clean;
  noisy.label_noise = 0.06;
  return {Clusters({0.5, 0.5}, 4, 3, clean),
          Clusters({0.85, 0.15}, 6, 3.5, clean),
          Clusters({0.93, 0.07}, 3, 4.5, clean),
          Clusters({0.7, 0.2, 0.1}, 5, 4, noisy),
          Checkerboard(3, clean),
          Checkerboard(2, noisy),
          RandomRules(10, 3, 4, noisy),
          Parity(6, 2, 3, noisy)};
}

void RunPromiseStudy(bool sealed, const std::string& corpus) {
  // The figures that are published come from other draws than those that tuning sees.
  const std::vector<uint64_t> seeds =
      sealed ? std::vector<uint64_t>{101, 102} : std::vector<uint64_t>{1};
  PromiseStudy real;
  int unsealed = 0;
  for (const ListedSet& listed : ListedSets()) {
    if (listed.sealed != sealed || (!sealed && unsealed++ % kTuningStep != 0)) continue;
    const DataSet data = ReadListedSet(corpus, listed).value();
    for (const uint64_t seed : seeds) real.Add(data, seed);
  }
  fmt::print("Real data sets: ");
  real.Print();
  PromiseStudy generated;
  for (const uint64_t seed : seeds) {
    for (const DataSet& data : GeneratedLines(seed)) generated.Add(data, seed);
  }
  fmt::print("\nGenerated lines: ");
  generated.Print();
}

}  // namespace
}  // namespace forewarn

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 2 || words.size() > 3 || (words[0] != "tuning" && words[0] != "sealed")) {
    fmt::print(stderr,
               "usage: promise_study tuning|sealed CORPUS_FOLDER [CACHE_FOLDER]\n"
               "Empty the cache after any change to what a checkpoint measures.\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (words.size() == 3) forewarn::CacheCampaignsIn(words[2]);
  forewarn::RunPromiseStudy(words[0] == "sealed", words[1]);
}
