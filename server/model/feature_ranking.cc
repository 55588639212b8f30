#include "server/model/feature_ranking.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "common/random.h"
#include "common/statistics.h"
#include "proto/origin.h"
#include "server/estimation/splits.h"
#include "server/learners/fold.h"
#include "server/measure/relevance.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

constexpr size_t kMostRankedFeatures = 30;

// In standard errors. It allows for testing that many features.
constexpr double kClearReliance = 3;

// Each feature takes a pass over the test rows, so a wide table has fewer of those.
constexpr size_t kMostTestValues = 100'000;
constexpr size_t kFewestTestRows = 200;

// A model, and rows that it was not trained on.
class HeldOut {
 public:
  HeldOut(const Table& table, Split split, const LearnerKind& learner, const FitOptions& options)
      : table_(table), options_(options), rows_(std::move(split.test)) {
    Fold fold(table);
    fold.Reset(split.train, {});
    model_ = learner.make()->Train(fold, options);
    std::erase_if(rows_, [&](Row row) { return table.is_picked(row); });
    Random(options.seed).Shuffle(rows_);
    rows_.resize(std::min(rows_.size(),
                          std::max(kFewestTestRows, kMostTestValues / table.features().size())));
    for (const Column& column : table.features())
      columns_.push_back(column.Select(rows_, /*keep_codes=*/true));
    unshuffled_ = Predict({});
  }

  // Adds each row's rise in Brier's loss to its group's, and its rise in error to the tally.
  void Shuffle(std::span<const size_t> features, std::span<const Row> group_of,
               std::span<double> loss_rises, Tally& error_rise) {
    const Predictions shuffled = Predict(features);
    for (size_t i = 0; i < shuffled.classes.size(); ++i) {
      const uint32_t label = table_.labels().codes()[rows_[i]];
      loss_rises[group_of[rows_[i]]] += Loss(shuffled, i, label) - Loss(unshuffled_, i, label);
      error_rise.Add((shuffled.classes[i] != label) - (unshuffled_.classes[i] != label), 1);
    }
  }

 private:
  // The rows are in random order, so each takes the values of the next.
  Predictions Predict(std::span<const size_t> shuffled) {
    if (rows_.empty() || options_.stop.stop_requested()) return {};
    std::vector<Row> donors = rows_;
    std::ranges::rotate(donors, donors.begin() + 1);
    for (const size_t f : shuffled)
      columns_[f] = table_.features()[f].Select(donors, /*keep_codes=*/true);
    std::vector<Row> all(rows_.size());
    std::iota(all.begin(), all.end(), 0);
    Predictions predictions = model_->Predict({columns_, all}, options_);
    for (const size_t f : shuffled)
      columns_[f] = table_.features()[f].Select(rows_, /*keep_codes=*/true);
    return options_.stop.stop_requested() ? Predictions() : predictions;
  }

  double Loss(const Predictions& predictions, size_t i, uint32_t label) const {
    double loss = 0;
    for (uint32_t answer = 0; answer < table_.class_count(); ++answer) {
      const double miss = predictions.scores[i * table_.class_count() + answer] - (answer == label);
      loss += miss * miss;
    }
    return loss;
  }

  const Table& table_;
  FitOptions options_;
  std::vector<Row> rows_;
  std::unique_ptr<Model> model_;
  std::vector<Column> columns_;
  Predictions unshuffled_;
};

v1::FeatureReliance RelianceOn(std::span<const size_t> features, std::span<HeldOut> folds,
                               std::span<const Row> group_of) {
  std::vector<double> rises(group_of.size());
  Tally error_rise;
  for (HeldOut& fold : folds) fold.Shuffle(features, group_of, rises, error_rise);
  const double squares = std::inner_product(rises.begin(), rises.end(), rises.begin(), 0.0);
  v1::FeatureReliance reliance;
  reliance.set_error_rise(error_rise.rate());
  reliance.set_relied_on(std::accumulate(rises.begin(), rises.end(), 0.0) >
                         kClearReliance * std::sqrt(squares));
  return reliance;
}

}  // namespace

absl::StatusOr<v1::FeatureRanking> RankFeatures(const Table& table, const LearnerKind& learner,
                                                uint64_t seed, const std::stop_token& stop) {
  const int fair_count = table.row_count() - std::ranges::count_if(table.origins(), IsPicked);
  // With hardly any rows to test on, every feature would seem idle.
  if (fair_count < std::min<int>(table.row_count(), kCheckpointStep)) return v1::FeatureRanking();
  const std::vector<Row> group_of = FindGroups(table);
  std::vector<HeldOut> folds;
  for (Split& split : BlockSplits(group_of, seed, 1)) {
    folds.emplace_back(table, std::move(split), learner, FitOptions{seed, true, stop});
  }
  const std::vector<float> relevance = MeasureRelevance(table, group_of, seed);
  std::vector<size_t> order(relevance.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t f) { return relevance[f]; });

  v1::FeatureRanking ranking;
  ranking.set_learner(std::string(learner.name));
  ranking.set_sample_count(fair_count);
  const size_t listed = std::min(order.size(), kMostRankedFeatures);
  ranking.set_unlisted_count(order.size() - listed);
  std::vector<size_t> rest(order.begin() + listed, order.end());
  for (const size_t& feature : std::span(order).first(listed)) {
    v1::FeatureReliance& reliance = *ranking.add_features();
    reliance = RelianceOn({&feature, 1}, folds, group_of);
    reliance.set_feature(table.features()[feature].name());
    if (!reliance.relied_on()) rest.push_back(feature);
  }
  if (!rest.empty()) *ranking.mutable_rest() = RelianceOn(rest, folds, group_of);
  if (stop.stop_requested()) return absl::CancelledError("the ranking was cancelled");
  std::ranges::stable_sort(*ranking.mutable_features(), std::greater(), [](const auto& reliance) {
    return std::pair(reliance.relied_on(), reliance.error_rise());
  });
  return ranking;
}

}  // namespace forewarn
