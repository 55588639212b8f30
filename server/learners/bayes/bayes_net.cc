// A Bayesian network from K2 search (Cooper and Herskovits 1992) with one parent per feature. The
// class is that parent from the start, so there is nothing to search for, and the model is naive
// Bayes on discretised features.

#include <algorithm>
#include <vector>

#include "server/learners/bayes/log_posteriors.h"
#include "server/learners/discretiser.h"
#include "server/learners/makers.h"

namespace forewarn {
namespace {

constexpr double kPseudoCount = 0.5;

class BayesNet : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    posteriors_.Reset(fold, kPseudoCount);
    // Smoothing would let a class that was never seen explain odd values better than the only one.
    const bool one_class = std::ranges::max(fold.class_sizes()) == fold.train().size();
    for (uint32_t feature = 0; !one_class && feature < fold.feature_count(); ++feature) {
      if (options.stop.stop_requested()) return;
      discretiser_.Fit(fold, feature);
      const uint32_t bin_count = discretiser_.bin_count();
      if (bin_count < 2) continue;
      discretiser_.Apply(fold.train(), train_bins_);
      discretiser_.Apply(fold.test(), test_bins_);
      if (fold.features()[feature].has_missing()) ReplaceMissingByMode(bin_count);
      posteriors_.AddCounted(train_bins_, test_bins_, bin_count);
    }
    posteriors_.Publish(options, predictions);
  }

 private:
  void ReplaceMissingByMode(uint32_t bin_count) {
    bin_sizes_.assign(bin_count + 1, 0);
    for (const uint32_t bin : train_bins_) ++bin_sizes_[bin];
    bin_sizes_.pop_back();
    const uint32_t mode = std::ranges::max_element(bin_sizes_) - bin_sizes_.begin();
    std::ranges::replace(train_bins_, bin_count, mode);
    std::ranges::replace(test_bins_, bin_count, mode);
  }

  Discretiser discretiser_{Discretiser::CutCost::kRows};
  LogPosteriors posteriors_;
  std::vector<uint32_t> train_bins_;
  std::vector<uint32_t> test_bins_;
  std::vector<uint32_t> bin_sizes_;
};

}  // namespace

std::unique_ptr<Learner> MakeBayesNet() { return std::make_unique<BayesNet>(); }

}  // namespace forewarn
