#include "server/learners/bayes/log_posteriors.h"

#include <algorithm>
#include <cmath>

namespace forewarn {

void LogPosteriors::Reset(const Fold& fold, double smoothing) {
  fold_ = &fold;
  smoothing_ = smoothing;
  sums_.clear();
  for (const uint32_t size : fold.class_sizes()) {
    sums_.insert(sums_.end(), fold.test().size(), std::log(size + smoothing));
  }
}

void LogPosteriors::Add(uint32_t label, std::span<const double> by_bin,
                        std::span<const uint32_t> test_bins) {
  double* __restrict sums = of(label).data();
  for (size_t i = 0; i < test_bins.size(); ++i) sums[i] += by_bin[test_bins[i]];
}

void LogPosteriors::AddCounted(std::span<const uint32_t> train_bins,
                               std::span<const uint32_t> test_bins, uint32_t bin_count) {
  const size_t stride = size_t{bin_count} + 1;
  counts_.assign(stride * fold_->class_count(), 0);
  for (size_t i = 0; i < train_bins.size(); ++i) {
    ++counts_[fold_->label(fold_->train()[i]) * stride + train_bins[i]];
  }
  by_bin_.assign(stride, 0);
  for (uint32_t label = 0; label < fold_->class_count(); ++label) {
    const uint32_t* counts = &counts_[label * stride];
    const uint32_t known = fold_->class_sizes()[label] - counts[bin_count];
    for (size_t bin = 0; bin < bin_count; ++bin) {
      by_bin_[bin] = std::log((counts[bin] + smoothing_) / (known + smoothing_ * bin_count));
    }
    Add(label, by_bin_, test_bins);
  }
}

void LogPosteriors::Exclude(uint32_t label) { std::ranges::fill(of(label), -kInfinity); }

void LogPosteriors::Publish(const FitOptions& options, Predictions& predictions) {
  scores_.Reset(*fold_);
  for (uint32_t label = 0; label < fold_->class_count(); ++label) {
    const std::span<const double> sums = of(label);
    for (size_t i = 0; i < sums.size(); ++i) scores_.of(i)[label] = sums[i];
  }
  scores_.PublishLogarithms(options, predictions);
}

}  // namespace forewarn
