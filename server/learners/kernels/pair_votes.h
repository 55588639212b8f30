#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "server/learners/class_scores.h"
#include "server/learners/learner.h"

namespace forewarn {

// One-against-one voting: the machine for each pair of classes casts a vote on each test row, and
// the most votes win. So that scores can rank rows, they add a fraction of a vote that grows with
// the machines' outputs.
class PairVotes {
 public:
  PairVotes(size_t row_count, std::span<const uint32_t> class_sizes, const FitOptions& options)
      : options_(options),
        votes_(row_count, class_sizes.size()),
        confidences_(options.scores ? row_count : 0, class_sizes.size()) {
    // A class with training rows starts with one vote, so that it beats every class without any.
    for (size_t i = 0; i < row_count; ++i) {
      for (size_t label = 0; label < class_sizes.size(); ++label)
        votes_.of(i)[label] = class_sizes[label] > 0;
    }
  }

  // For the test row with this index. A positive output is for the later class.
  void Add(size_t index, uint8_t earlier, uint8_t later, double output) {
    ++votes_.of(index)[output > 0 ? later : earlier];
    if (!options_.scores) return;
    const double confidence = output / (1 + std::abs(output));
    confidences_.of(index)[later] += 1 + confidence;
    confidences_.of(index)[earlier] += 1 - confidence;
  }

  Predictions Publish() {
    Predictions predictions = votes_.Publish({}, 0);
    if (!options_.scores) return predictions;
    for (size_t i = 0; i < predictions.classes.size(); ++i) {
      const std::span<double> scores = votes_.of(i);
      const double share = 0.25 / static_cast<double>(scores.size());
      for (size_t label = 0; label < scores.size(); ++label) {
        scores[label] += share * confidences_.of(i)[label];
      }
      // The winner of a tied vote keeps the highest score.
      scores[predictions.classes[i]] += 0.5;
    }
    return votes_.Publish(options_, 0);
  }

 private:
  const FitOptions& options_;
  ClassScores votes_;
  ClassScores confidences_;
};

}  // namespace forewarn
