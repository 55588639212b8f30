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

enum class LearnerRole {
  // One of Smith and Tahir's ten, which every checkpoint measures.
  kClassic,
  // Too slow for every station. The setting of the same name turns it on.
  kOptIn,
  // Stands for what a data scientist would train today, as docs/challengers.md describes.
  kChallenger,
};

// What the memory of a fit depends on.
struct TableSize {
  uint64_t features() const { return numeric_features + nominal_features; }

  uint64_t rows = 0;
  uint64_t numeric_features = 0;
  uint64_t nominal_features = 0;
  // Of all nominal features together.
  uint64_t nominal_values = 0;
  uint64_t classes = 0;
};

// A learner and its traits. The table in learner.cc has one for each.
struct LearnerKind {
  std::string_view name;
  std::unique_ptr<Learner> (*make)() = nullptr;
  LearnerRole role = LearnerRole::kClassic;
  // False if its error on its own training rows says nothing, or takes too long to find.
  bool has_training_error = true;
  // The memory of one fit, if that is well beyond what the classic learners take.
  uint64_t (*extra_bytes)(const TableSize& size) = nullptr;
};

std::span<const LearnerKind> AllLearners();
std::span<const LearnerKind> ClassicLearners();

// Null if no learner has the name.
const LearnerKind* FindLearner(std::string_view name);

}  // namespace forewarn
