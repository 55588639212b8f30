#include "server/learners/bayes/bayes_model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "server/learners/class_scores.h"
#include "server/learners/simd/vector_math.h"

namespace forewarn {
namespace {

// For each class and test row, the log prior plus the log-likelihoods so far.
class LogPosteriors {
 public:
  LogPosteriors(std::span<const double> log_priors, TestRows test)
      : test_(test), class_count_(log_priors.size()) {
    sums_.reserve(class_count_ * test.rows.size());
    for (const double prior : log_priors) sums_.insert(sums_.end(), test.rows.size(), prior);
  }

  void operator()(const CountedFeature& feature) {
    feature.bins.Apply(test_.features, test_.rows, bins_);
    const size_t stride = feature.log_likelihoods.size() / class_count_;
    for (size_t label = 0; label < class_count_; ++label) {
      Add(label, &feature.log_likelihoods[label * stride]);
    }
  }

  void operator()(const NormalFeature& feature) {
    const Column& column = test_.features[feature.feature];
    std::vector<double> steps = InSteps(column, feature.step);
    const uint32_t bin_count = BinBySteps(column, steps);
    log_masses_.resize(bin_count + kVectorPadding);
    for (size_t label = 0; label < class_count_; ++label) {
      LogNormalMasses(steps.data(), bin_count, feature.means[label], feature.deviations[label],
                      log_masses_.data());
      log_masses_[bin_count] = 0;
      Add(label, log_masses_.data());
    }
  }

  Predictions Publish(const FitOptions& options) const {
    const size_t row_count = test_.rows.size();
    ClassScores scores(row_count, class_count_);
    for (size_t label = 0; label < class_count_; ++label) {
      for (size_t i = 0; i < row_count; ++i) scores.of(i)[label] = sums_[label * row_count + i];
    }
    return scores.PublishLogarithms(options);
  }

 private:
  void Add(size_t label, const double* by_bin) {
    double* __restrict sums = sums_.data() + label * bins_.size();
    for (size_t i = 0; i < bins_.size(); ++i) sums[i] += by_bin[bins_[i]];
  }

  // Values that round alike share a bin, so that each mass is computed once. Turns `steps` from
  // one value for each code into one for each bin, and returns the number of bins. An extra bin
  // is for missing values.
  uint32_t BinBySteps(const Column& column, std::vector<double>& steps) {
    const uint32_t value_count = column.cardinality();
    bin_of_code_.resize(value_count + 1);
    uint32_t count = 0;
    double previous = -std::numeric_limits<double>::infinity();
    for (uint32_t code = 0; code < value_count; ++code) {
      const double rounded = steps[code];
      count += rounded > previous;
      steps[count - 1] = previous = rounded;
      bin_of_code_[code] = count - 1;
    }
    bin_of_code_.back() = count;
    bins_.resize(test_.rows.size());
    for (size_t i = 0; i < bins_.size(); ++i) {
      bins_[i] = bin_of_code_[std::min(column.codes()[test_.rows[i]], value_count)];
    }
    return count;
  }

  TestRows test_;
  size_t class_count_;
  // Class after class.
  std::vector<double> sums_;
  // Of the current feature: each row's bin, and each bin's log-likelihood in the current class.
  std::vector<uint32_t> bins_;
  std::vector<uint32_t> bin_of_code_;
  std::vector<double> log_masses_;
};

}  // namespace

CountedFeature::CountedFeature(const Fold& fold, Discretisation discretisation, double smoothing,
                               Missing missing)
    : bins(std::move(discretisation)) {
  const uint32_t bin_count = bins.bin_count;
  const size_t stride = size_t{bin_count} + 2;
  std::vector<uint32_t> train_bins;
  bins.Apply(fold.features(), fold.train(), train_bins);
  std::vector<uint32_t> all_counts(stride * fold.class_count());
  for (size_t i = 0; i < train_bins.size(); ++i) {
    ++all_counts[fold.label(fold.train()[i]) * stride + train_bins[i]];
  }
  std::vector<uint32_t> totals(bin_count);
  for (size_t first = 0; first < all_counts.size(); first += stride) {
    for (size_t bin = 0; bin < bin_count; ++bin) totals[bin] += all_counts[first + bin];
  }
  const size_t mode = std::ranges::max_element(totals) - totals.begin();

  const bool takes_mode = missing == Missing::kTakesCommonestBin;
  log_likelihoods.resize(all_counts.size());
  for (uint32_t label = 0; label < fold.class_count(); ++label) {
    uint32_t* counts = &all_counts[label * stride];
    double* logs = &log_likelihoods[label * stride];
    if (takes_mode) counts[mode] += std::exchange(counts[bin_count], 0);
    const double total = fold.class_sizes()[label] - counts[bin_count] + smoothing * bin_count;
    for (size_t bin = 0; bin < bin_count; ++bin)
      logs[bin] = std::log((counts[bin] + smoothing) / total);
    logs[bin_count] = takes_mode ? logs[mode] : 0;
    if (!fold.features()[bins.feature].numeric()) logs[bin_count + 1] = std::log(smoothing / total);
  }
}

std::vector<double> InSteps(const Column& column, double step) {
  std::vector<double> steps;
  steps.reserve(column.cardinality() + kVectorPadding);
  steps.assign(column.numbers().begin(), column.numbers().end());
  steps.resize(steps.size() + kVectorPadding);
  RoundToSteps(steps.data(), column.cardinality(), step);
  return steps;
}

BayesModel::BayesModel(const Fold& fold, double smoothing) {
  for (const uint32_t size : fold.class_sizes()) log_priors.push_back(std::log(size + smoothing));
  features.reserve(fold.feature_count());
}

Predictions BayesModel::Predict(TestRows test, const FitOptions& options) const {
  LogPosteriors posteriors(log_priors, test);
  for (const auto& feature : features) {
    if (options.stop.stop_requested()) break;
    std::visit(posteriors, feature);
  }
  return posteriors.Publish(options);
}

size_t BayesModel::MemoryBytes() const {
  size_t bytes = BytesOf(features);
  for (const auto& feature : features) {
    const auto* counted = std::get_if<CountedFeature>(&feature);
    bytes += counted != nullptr ? BytesOf(counted->log_likelihoods) : 2 * BytesOf(log_priors);
  }
  return bytes;
}

}  // namespace forewarn
