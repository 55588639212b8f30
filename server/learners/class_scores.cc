#include "server/learners/class_scores.h"

#include <cmath>
#include <numeric>

namespace forewarn {

Predictions ClassScores::Publish(const FitOptions& options, double tolerance) {
  Predictions predictions;
  PickClasses(tolerance, predictions);
  CopyScores(options, predictions);
  return predictions;
}

Predictions ClassScores::PublishLogarithms(const FitOptions& options) {
  Predictions predictions;
  PickClasses(kNoise, predictions);
  if (options.scores) {
    for (size_t i = 0; i < predictions.classes.size(); ++i) {
      const double highest = of(i)[predictions.classes[i]];
      for (double& score : of(i)) score = std::exp(score - highest);
    }
  }
  CopyScores(options, predictions);
  return predictions;
}

void ClassScores::PickClasses(double tolerance, Predictions& predictions) {
  predictions.classes.resize(scores_.size() / class_count_);
  for (size_t i = 0; i < predictions.classes.size(); ++i) {
    const std::span<const double> scores = of(i);
    size_t best = 0;
    for (size_t label = 1; label < class_count_; ++label) {
      if (scores[label] > scores[best] + tolerance) best = label;
    }
    predictions.classes[i] = best;
  }
}

void ClassScores::CopyScores(const FitOptions& options, Predictions& predictions) {
  if (!options.scores) return;
  predictions.scores.reserve(scores_.size());
  for (size_t i = 0; i < predictions.classes.size(); ++i) {
    const double total = std::accumulate(of(i).begin(), of(i).end(), 0.0);
    for (const double score : of(i)) predictions.scores.push_back(score / total);
  }
}

}  // namespace forewarn
