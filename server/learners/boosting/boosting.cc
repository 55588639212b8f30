#include "server/learners/boosting/boosting.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "common/random.h"
#include "server/learners/boosting/histogram_grower.h"
#include "server/learners/boosting/softmax_loss.h"
#include "server/learners/makers.h"
#include "server/learners/model_scores.h"

namespace forewarn {
namespace {

constexpr float kLearningRate = 0.15F;
// About how many cells a numeric feature has in a histogram.
constexpr uint32_t kNumericCells = 32;
// Training ends early once the loss's mean miss has fallen to this share of the priors'.
constexpr float kNegligibleMiss = 0.002F;

// More rows support more and larger trees. The limits keep the cost of large tables linear.
struct BoostingSchedule {
  BoostingSchedule(size_t rows, size_t features) {
    const float root = std::sqrt(static_cast<float>(std::min<size_t>(rows, 20'000)));
    rounds = 15 + 3 * root;
    leaves = 4 + 0.7F * root;
    sample_size = 0.5F * std::min<size_t>(rows, 50'000);
    const size_t groups = std::ceil(0.7F * std::sqrt(static_cast<float>(features)));
    tree_features = std::min(4 * groups, features);
  }

  uint32_t rounds;
  uint32_t leaves;
  float sample_size;
  size_t tree_features;
};

// Draws the features of each tree. Up to a quarter are those that the tree before split on first,
// so that a few telling features among many are not left out of most trees.
class FeatureDraw {
 public:
  FeatureDraw(std::vector<uint32_t> features, size_t count)
      : features_(std::move(features)), count_(count) {}

  std::span<const uint32_t> Next(std::span<const BinSplit> last_splits, Random& random) {
    size_t chosen = 0;
    for (const BinSplit& split : last_splits) {
      if (4 * chosen >= count_) break;
      const auto place = std::find(features_.begin() + chosen, features_.end(), split.feature);
      if (place != features_.end()) std::swap(features_[chosen++], *place);
    }
    for (; chosen < count_; ++chosen) {
      std::swap(features_[chosen], features_[chosen + random.Below(features_.size() - chosen)]);
    }
    return std::span(features_).first(count_);
  }

 private:
  std::vector<uint32_t> features_;
  size_t count_;
};

std::vector<FeatureView> DrawViews(std::span<const FeatureBins> bins,
                                   std::span<const uint32_t> features, Random& random) {
  std::vector<FeatureView> views;
  for (const uint32_t feature : features) {
    FeatureView view = {.feature = feature, .bin_count = bins[feature].count(), .last_start = 255};
    if (bins[feature].numeric) {
      while (view.bin_count - 1 > kNumericCells << view.shift) ++view.shift;
      view.offset = random.Below(1 << view.shift);
      view.last_start = random.Below(2);
    }
    views.push_back(view);
  }
  return views;
}

class Boosting : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) override {
    return std::make_unique<BoostedTrees>(TrainBoostedTrees(fold, options));
  }
};

}  // namespace

BoostedTrees TrainBoostedTrees(const Fold& fold, const FitOptions& options) {
  const size_t row_count = fold.train().size();
  BoostedTrees model;
  std::vector<uint8_t> labels = LabelsOf(fold, fold.train());
  model.priors = ClassShares(labels, fold.class_count());
  BinnedRows rows(row_count, fold.feature_count());
  std::vector<uint32_t> features;
  for (const uint32_t feature : fold.all_features()) {
    if (options.stop.stop_requested()) return model;
    model.bins.push_back(ChooseBins(fold, feature, rows.of(feature)));
    const std::span<const uint8_t> bins(rows.of(feature), row_count);
    if (std::ranges::adjacent_find(bins, std::not_equal_to()) != bins.end()) {
      features.push_back(feature);
    }
  }
  if (features.empty()) return model;

  SoftmaxLoss loss(std::move(labels), model.priors);
  const float negligible_miss = kNegligibleMiss * loss.MeanMiss();
  const BoostingSchedule schedule(row_count, features.size());
  FeatureDraw draw(std::move(features), schedule.tree_features);
  Random random(options.seed);
  HistogramGrower grower;
  GradientSample sample;
  std::vector<uint8_t> leaves;
  std::vector<BinSplit> splits;
  while (model.trees.size() < schedule.rounds && loss.MeanMiss() > negligible_miss &&
         !options.stop.stop_requested()) {
    const std::span<const uint32_t> drawn = draw.Next(splits, random);
    loss.Draw(schedule.sample_size, random, sample);
    splits = grower.Grow(rows, sample, DrawViews(model.bins, drawn, random), schedule.leaves);
    FindLeaves(splits, rows, leaves);
    model.trees.push_back({splits, loss.Step(leaves, splits.size() + 1, kLearningRate)});
  }
  return model;
}

uint64_t BoostingBytes(const TableSize& size) {
  const uint64_t features = size.features();
  const BoostingSchedule schedule(size.rows, features);
  const uint64_t class_bytes = sizeof(Quad) * ((size.classes + 3) / 4);
  // A feature has up to 256 cells, and as many thresholds.
  const uint64_t histogram_bytes = sizeof(Quad) * 256 * (schedule.tree_features + 3);
  return size.rows * (32 + features + schedule.tree_features + class_bytes) +
         sizeof(double) * 256 * features +
         schedule.leaves * (histogram_bytes + schedule.rounds * (sizeof(BinSplit) + class_bytes));
}

std::unique_ptr<Learner> MakeBoosting() { return std::make_unique<Boosting>(); }

}  // namespace forewarn
