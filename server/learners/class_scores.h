#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include "server/learners/fold.h"
#include "server/learners/learner.h"

namespace forewarn {

// The first class with the highest count.
template <typename Counts>
uint8_t Majority(const Counts& counts) {
  return std::max_element(std::begin(counts), std::end(counts)) - std::begin(counts);
}

// A score for each test row and class, which a learner fills and then turns into Predictions.
class ClassScores {
 public:
  // All scores start at zero.
  ClassScores(size_t row_count, size_t class_count)
      : class_count_(class_count), scores_(row_count * class_count) {}

  // The scores of the test row with this index.
  std::span<double> of(size_t index) { return {&scores_[index * class_count_], class_count_}; }

  // Gives the predictions, from scores that are in proportion to probabilities. Each row needs a
  // positive score. To beat an earlier class, a score must exceed it by more than `tolerance`.
  Predictions Publish(const FitOptions& options, double tolerance);

  // The same, from the logarithms of such scores.
  Predictions PublishLogarithms(const FitOptions& options);

 private:
  void PickClasses(double tolerance, Predictions& predictions);
  void CopyScores(const FitOptions& options, Predictions& predictions);

  size_t class_count_;
  std::vector<double> scores_;
};

}  // namespace forewarn
