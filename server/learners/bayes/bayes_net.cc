// A Bayesian network from K2 search (Cooper and Herskovits 1992) with one parent per feature. The
// class is that parent from the start, so there is nothing to search for, and the model is naive
// Bayes on discretised features.

#include <algorithm>
#include <vector>

#include "server/learners/bayes/bayes_model.h"
#include "server/learners/discretiser.h"
#include "server/learners/makers.h"

namespace forewarn {
namespace {

constexpr double kPseudoCount = 0.5;

class BayesNet : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) override {
    auto model = std::make_unique<BayesModel>(fold, kPseudoCount);
    // Smoothing would let a class that was never seen explain odd values better than the only one.
    if (std::ranges::max(fold.class_sizes()) == fold.train().size()) return model;
    for (const uint32_t feature : fold.all_features()) {
      if (options.stop.stop_requested()) break;
      Discretisation bins = discretiser_.Fit(fold, feature);
      if (bins.bin_count < 2) continue;
      model->features.emplace_back(CountedFeature(fold, std::move(bins), kPseudoCount,
                                                  CountedFeature::Missing::kTakesCommonestBin));
    }
    return model;
  }

 private:
  Discretiser discretiser_{Discretiser::CutCost::kRows};
};

}  // namespace

std::unique_ptr<Learner> MakeBayesNet() { return std::make_unique<BayesNet>(); }

}  // namespace forewarn
