#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string_view>
#include <vector>

namespace forewarn {

class Fold;

// A learner's answers for the test rows of one fold, in their order.
struct Predictions {
  // The predicted class. Ties go to the class that appeared first.
  std::vector<uint8_t> classes;
  // If asked for: each row's score for each class, row after row. A row's scores sum to 1.
  std::vector<float> scores;
};

struct FitOptions {
  uint64_t seed = 0;
  // Without scores a learner may stop work on a row once its class is certain.
  bool scores = false;
  // Once stopped, a fit returns early and its predictions mean nothing.
  std::stop_token stop;
};

// A classifier. No model outlives a call; an instance only keeps buffers between calls, so it
// belongs to one thread and its past calls never change a result.
class Learner {
 public:
  virtual ~Learner() = default;

  // Trains on the fold's training rows, at least one, and predicts its test rows.
  virtual void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) = 0;
};

struct LearnerKind {
  std::string_view name;
  std::unique_ptr<Learner> (*make)();
};

// The ten learners that every checkpoint measures.
std::span<const LearnerKind> StandardLearners();

// The standard learners followed by rbf_svm.
std::span<const LearnerKind> AllLearners();

// Null if no learner has the name.
const LearnerKind* FindLearner(std::string_view name);

}  // namespace forewarn
