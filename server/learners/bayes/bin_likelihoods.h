#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/class_scores.h"
#include "server/learners/fold.h"

namespace forewarn {

// What the two Bayesian learners share: a log-likelihood for each bin of one feature and each
// class. An extra bin at the end is for missing values, and favours no class.
class BinLikelihoods {
 public:
  // Starts each test row at the log prior, with `smoothing` added to each class's count.
  static void SetPriors(const Fold& fold, double smoothing, ClassScores& scores) {
    scores.Reset(fold);
    for (uint32_t label = 0; label < fold.class_count(); ++label) {
      const double prior = std::log(fold.class_sizes()[label] + smoothing);
      for (size_t i = 0; i < fold.test().size(); ++i) scores.of(i)[label] = prior;
    }
  }

  void Reset(const Fold& fold, uint32_t bin_count) {
    class_count_ = fold.class_count();
    logarithms_.assign((size_t{bin_count} + 1) * class_count_, 0);
  }

  double& at(size_t bin, size_t label) { return logarithms_[bin * class_count_ + label]; }

  // Estimates from the training rows' bins, with `smoothing` added to each count.
  void Estimate(const Fold& fold, std::span<const uint32_t> train_bins, uint32_t bin_count,
                double smoothing) {
    Reset(fold, bin_count);
    counts_.assign(logarithms_.size(), 0);
    for (size_t i = 0; i < train_bins.size(); ++i) {
      ++counts_[train_bins[i] * class_count_ + fold.label(fold.train()[i])];
    }
    for (size_t label = 0; label < class_count_; ++label) {
      const uint32_t known = fold.class_sizes()[label] - counts_[bin_count * class_count_ + label];
      for (size_t bin = 0; bin < bin_count; ++bin) {
        at(bin, label) = std::log((counts_[bin * class_count_ + label] + smoothing) /
                                  (known + smoothing * bin_count));
      }
    }
  }

  void AddTo(ClassScores& scores, std::span<const uint32_t> test_bins) {
    for (size_t i = 0; i < test_bins.size(); ++i) {
      double* row_scores = scores.of(i).data();
      const double* logarithms = &at(test_bins[i], 0);
      for (size_t label = 0; label < class_count_; ++label) row_scores[label] += logarithms[label];
    }
  }

 private:
  size_t class_count_ = 0;
  std::vector<double> logarithms_;
  std::vector<uint32_t> counts_;
};

}  // namespace forewarn
