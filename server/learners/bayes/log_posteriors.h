#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/class_scores.h"
#include "server/learners/fold.h"

namespace forewarn {

// What the two Bayesian learners share: for each class and test row, the log prior plus one
// log-likelihood for each feature.
class LogPosteriors {
 public:
  // Starts from the priors. `smoothing` is added to every count, here and in AddCounted. The fold
  // must outlive its use.
  void Reset(const Fold& fold, double smoothing);

  // Adds one class's log-likelihoods, which are given by bin.
  void Add(uint32_t label, std::span<const double> by_bin, std::span<const uint32_t> test_bins);

  // Adds every class's log-likelihoods, as estimated from the training rows' bins. The extra bin
  // `bin_count` is for missing values, and favours no class.
  void AddCounted(std::span<const uint32_t> train_bins, std::span<const uint32_t> test_bins,
                  uint32_t bin_count);

  // The class will be predicted for no row.
  void Exclude(uint32_t label);

  void Publish(const FitOptions& options, Predictions& predictions);

 private:
  std::span<double> of(uint32_t label) {
    return std::span(sums_).subspan(label * fold_->test().size(), fold_->test().size());
  }

  const Fold* fold_ = nullptr;
  double smoothing_ = 0;
  // Class after class.
  std::vector<double> sums_;
  std::vector<uint32_t> counts_;
  std::vector<double> by_bin_;
  ClassScores scores_;
};

}  // namespace forewarn
