// Naive Bayes with a normal distribution for each numeric feature (John and Langley 1995). Values
// are rounded to a whole number of steps, a step being the mean gap between the feature's training
// values. A value's likelihood is the distribution's mass over its step. A class with no training
// rows is never predicted.

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/learners/bayes/bin_likelihoods.h"
#include "server/learners/discretiser.h"
#include "server/learners/makers.h"
#include "server/learners/simd/vector_math.h"

namespace forewarn {
namespace {

constexpr double kSmoothing = 1;
constexpr double kMinDeviation = 1.0 / 6;

// The nearest whole number of steps. A half, or a value within rounding error of one, goes to the
// even number, so that the feature's unit does not matter.
double RoundToSteps(double number, double precision) {
  const double steps = std::clamp(number / precision, -1e100, 1e100);
  const double nearest = std::rint(steps);
  return std::abs(steps - nearest) > 0.5 - kNoise ? 2 * std::rint(steps / 2) : nearest;
}

class NaiveBayes : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    BinLikelihoods::SetPriors(fold, kSmoothing, scores_);
    for (uint32_t feature = 0; feature < fold.feature_count(); ++feature) {
      if (options.stop.stop_requested()) return;
      if (fold.features()[feature].numeric()) {
        AddNumeric(fold, feature);
      } else {
        AddNominal(fold, feature);
      }
    }
    for (uint32_t label = 0; label < fold.class_count(); ++label) {
      for (size_t i = 0; fold.class_sizes()[label] == 0 && i < fold.test().size(); ++i) {
        scores_.of(i)[label] = -kInfinity;
      }
    }
    scores_.PublishLogarithms(options, predictions);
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

  void AddNominal(const Fold& fold, uint32_t feature) {
    nominal_bins_.Fit(fold, feature);
    nominal_bins_.Apply(fold.train(), bins_);
    likelihoods_.Estimate(fold, bins_, nominal_bins_.bin_count(), kSmoothing);
    nominal_bins_.Apply(fold.test(), bins_);
    likelihoods_.AddTo(scores_, bins_);
  }

  void AddNumeric(const Fold& fold, uint32_t feature) {
    const Column& column = fold.features()[feature];
    const double precision = Precision(column, fold.SortedTrain(feature));
    if (precision == 0) return;
    BinBySteps(column, precision);

    moments_.assign(fold.class_count(), {});
    for (const Row row : fold.SortedTrain(feature)) {
      const double steps = steps_[bin_of_code_[column.codes()[row]]];
      Moments& moments = moments_[fold.label(row)];
      if (moments.count++ == 0) moments.origin = steps;
      moments.sum += steps - moments.origin;
      moments.squares += (steps - moments.origin) * (steps - moments.origin);
    }

    likelihoods_.Reset(fold, bin_count_);
    log_masses_.resize(steps_.size());
    for (uint32_t label = 0; label < fold.class_count(); ++label) {
      const Moments& moments = moments_[label];
      const double count = std::max(moments.count, 1.0);
      const double offset = moments.sum / count;
      const double variance = moments.squares / count - offset * offset;
      LogNormalMasses(steps_.data(), bin_count_, moments.origin + offset,
                      std::sqrt(std::max(variance, kMinDeviation * kMinDeviation)),
                      log_masses_.data());
      for (uint32_t bin = 0; bin < bin_count_; ++bin)
        likelihoods_.at(bin, label) = log_masses_[bin];
    }

    bins_.resize(fold.test().size());
    for (size_t i = 0; i < bins_.size(); ++i) {
      const uint32_t code = column.codes()[fold.test()[i]];
      bins_[i] = code == kMissing ? bin_count_ : bin_of_code_[code];
    }
    likelihoods_.AddTo(scores_, bins_);
  }

  // Values that round alike share a bin, so that each mass is computed once.
  void BinBySteps(const Column& column, double precision) {
    steps_.resize(column.cardinality() + kVectorPadding);
    bin_of_code_.resize(column.cardinality());
    uint32_t count = 0;
    double previous = kInfinity;
    for (uint32_t code = 0; code < column.cardinality(); ++code) {
      const double steps = RoundToSteps(column.numbers()[code], precision);
      count += steps != previous;
      steps_[count - 1] = previous = steps;
      bin_of_code_[code] = count - 1;
    }
    bin_count_ = count;
  }

  // Never given a numeric feature, so the cost of a cut plays no part.
  Discretiser nominal_bins_{Discretiser::CutCost::kRows};
  BinLikelihoods likelihoods_;
  ClassScores scores_;
  std::vector<uint32_t> bins_;
  std::vector<Moments> moments_;
  uint32_t bin_count_ = 0;
  std::vector<uint32_t> bin_of_code_;
  // Each bin's value in steps, and its log-likelihood under the current class.
  std::vector<double> steps_;
  std::vector<double> log_masses_;
};

}  // namespace

std::unique_ptr<Learner> MakeNaiveBayes() { return std::make_unique<NaiveBayes>(); }

}  // namespace forewarn
