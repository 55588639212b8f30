// Naive Bayes with a normal distribution for each numeric feature (John and Langley 1995). A step
// of its rounding is the mean gap between the feature's training values. A class with no training
// rows is never predicted.

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/learners/bayes/bayes_model.h"
#include "server/learners/discretiser.h"
#include "server/learners/makers.h"

namespace forewarn {
namespace {

constexpr double kSmoothing = 1;
constexpr double kMinDeviation = 1.0 / 6;

class NaiveBayes : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) override {
    auto model = std::make_unique<BayesModel>(fold, kSmoothing);
    for (const uint32_t feature : fold.all_features()) {
      if (options.stop.stop_requested()) break;
      const Column& column = fold.features()[feature];
      if (!column.numeric()) {
        if (column.cardinality() == 0) continue;
        model->features.emplace_back(CountedFeature(fold, {feature, column.cardinality(), {}},
                                                    kSmoothing,
                                                    CountedFeature::Missing::kFavoursNoClass));
      } else if (const double step = Precision(column, fold.SortedTrain(feature)); step != 0) {
        model->features.emplace_back(FitNormals(fold, feature, step));
      }
    }
    for (uint32_t label = 0; label < fold.class_count(); ++label) {
      if (fold.class_sizes()[label] == 0) model->log_priors[label] = -kInfinity;
    }
    return model;
  }

 private:
  // One class's sums, in steps. They are measured from the class's first value, so that a mean far
  // from zero costs the variance no precision.
  struct Moments {
    double count = 0;
    double origin = 0;
    double sum = 0;
    double squares = 0;
  };

  // The mean gap between distinct training values; 0 if the feature cannot tell classes apart.
  static double Precision(const Column& column, std::span<const Row> sorted) {
    if (sorted.empty()) return 0;
    const std::span<const uint32_t> codes = column.codes();
    uint32_t gaps = 0;
    for (size_t i = 1; i < sorted.size(); ++i) gaps += codes[sorted[i - 1]] != codes[sorted[i]];
    const double lowest = column.numbers()[codes[sorted.front()]];
    const double highest = column.numbers()[codes[sorted.back()]];
    return gaps == 0 ? std::abs(lowest) / 100 : highest / gaps - lowest / gaps;
  }

  NormalFeature FitNormals(const Fold& fold, uint32_t feature, double step) {
    const Column& column = fold.features()[feature];
    const std::vector<double> steps_by_code = InSteps(column, step);
    moments_.assign(fold.class_count(), {});
    for (const Row row : fold.SortedTrain(feature)) {
      const double steps = steps_by_code[column.codes()[row]];
      Moments& moments = moments_[fold.label(row)];
      if (moments.count++ == 0) moments.origin = steps;
      moments.sum += steps - moments.origin;
      moments.squares += (steps - moments.origin) * (steps - moments.origin);
    }
    NormalFeature normals = {feature, step, std::vector<double>(moments_.size()),
                             std::vector<double>(moments_.size())};
    for (size_t label = 0; label < moments_.size(); ++label) {
      const Moments& moments = moments_[label];
      const double count = std::max(moments.count, 1.0);
      const double offset = moments.sum / count;
      const double variance = moments.squares / count - offset * offset;
      normals.means[label] = moments.origin + offset;
      normals.deviations[label] = std::sqrt(std::max(variance, kMinDeviation * kMinDeviation));
    }
    return normals;
  }

  std::vector<Moments> moments_;
};

}  // namespace

std::unique_ptr<Learner> MakeNaiveBayes() { return std::make_unique<NaiveBayes>(); }

}  // namespace forewarn
