// Naive Bayes with a normal distribution for each numeric feature (John and Langley 1995). Values
// are rounded to a whole number of steps, a step being the mean gap between the feature's training
// values. A value's likelihood is the distribution's mass over its step. A class with no training
// rows is never predicted.

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/learners/bayes/log_posteriors.h"
#include "server/learners/discretiser.h"
#include "server/learners/makers.h"
#include "server/learners/simd/vector_math.h"

namespace forewarn {
namespace {

constexpr double kSmoothing = 1;
constexpr double kMinDeviation = 1.0 / 6;

class NaiveBayes : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    posteriors_.Reset(fold, kSmoothing);
    for (uint32_t feature = 0; feature < fold.feature_count(); ++feature) {
      if (options.stop.stop_requested()) return;
      if (fold.features()[feature].numeric()) {
        AddNumeric(fold, feature);
      } else {
        AddNominal(fold, feature);
      }
    }
    for (uint32_t label = 0; label < fold.class_count(); ++label) {
      if (fold.class_sizes()[label] == 0) posteriors_.Exclude(label);
    }
    posteriors_.Publish(options, predictions);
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
    nominal_bins_.Apply(fold.train(), train_bins_);
    nominal_bins_.Apply(fold.test(), test_bins_);
    posteriors_.AddCounted(train_bins_, test_bins_, nominal_bins_.bin_count());
  }

  void AddNumeric(const Fold& fold, uint32_t feature) {
    const Column& column = fold.features()[feature];
    const double precision = Precision(column, fold.SortedTrain(feature));
    if (precision == 0) return;
    steps_.assign(column.numbers().begin(), column.numbers().end());
    steps_.resize(steps_.size() + kVectorPadding);
    RoundToSteps(steps_.data(), column.cardinality(), precision);

    moments_.assign(fold.class_count(), {});
    for (const Row row : fold.SortedTrain(feature)) {
      const double steps = steps_[column.codes()[row]];
      Moments& moments = moments_[fold.label(row)];
      if (moments.count++ == 0) moments.origin = steps;
      moments.sum += steps - moments.origin;
      moments.squares += (steps - moments.origin) * (steps - moments.origin);
    }

    const uint32_t bin_count = BinTestRows(column, fold.test());
    log_masses_.resize(bin_count + kVectorPadding);
    for (uint32_t label = 0; label < fold.class_count(); ++label) {
      const Moments& moments = moments_[label];
      const double count = std::max(moments.count, 1.0);
      const double offset = moments.sum / count;
      const double variance = moments.squares / count - offset * offset;
      LogNormalMasses(steps_.data(), bin_count, moments.origin + offset,
                      std::sqrt(std::max(variance, kMinDeviation * kMinDeviation)),
                      log_masses_.data());
      log_masses_[bin_count] = 0;
      posteriors_.Add(label, log_masses_, test_bins_);
    }
  }

  // Values that round alike share a bin, so that each mass is computed once. Turns `steps_` from
  // one value for each code into one for each bin, and returns the number of bins. An extra bin
  // is for missing values.
  uint32_t BinTestRows(const Column& column, std::span<const Row> test) {
    const uint32_t value_count = column.cardinality();
    bin_of_code_.resize(value_count + 1);
    uint32_t count = 0;
    double previous = -kInfinity;
    for (uint32_t code = 0; code < value_count; ++code) {
      const double steps = steps_[code];
      count += steps > previous;
      steps_[count - 1] = previous = steps;
      bin_of_code_[code] = count - 1;
    }
    bin_of_code_.back() = count;
    test_bins_.resize(test.size());
    for (size_t i = 0; i < test.size(); ++i) {
      test_bins_[i] = bin_of_code_[std::min(column.codes()[test[i]], value_count)];
    }
    return count;
  }

  // Never given a numeric feature, so the cost of a cut plays no part.
  Discretiser nominal_bins_{Discretiser::CutCost::kRows};
  LogPosteriors posteriors_;
  std::vector<uint32_t> train_bins_;
  std::vector<uint32_t> test_bins_;
  std::vector<Moments> moments_;
  std::vector<uint32_t> bin_of_code_;
  std::vector<double> steps_;
  // By bin, for the current class.
  std::vector<double> log_masses_;
};

}  // namespace

std::unique_ptr<Learner> MakeNaiveBayes() { return std::make_unique<NaiveBayes>(); }

}  // namespace forewarn
