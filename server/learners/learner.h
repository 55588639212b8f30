#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string_view>
#include <vector>

#include "server/table/column.h"

namespace forewarn {

class Fold;

// A learner's answers for the test rows of one fold, in their order.
struct Predictions {
  // The predicted class. Ties go to the class that appeared first.
  std::vector<uint8_t> classes;
  // If asked for: each row's score for each class, row after row. A row's scores sum to 1.
  std::vector<float> scores;
  // Only in trials that score a single class: each row's likeliest class apart from that one.
  std::vector<uint8_t> alternatives = {};
};

struct FitOptions {
  uint64_t seed = 0;
  // Without scores a learner may stop work on a row once its class is certain.
  bool scores = false;
  // Once stopped, a fit returns early and its predictions mean nothing.
  std::stop_token stop;
};

// Rows to predict. The columns are those that were trained on, or others for the same features. In
// those, a nominal value has the code that it had in training, or one more than any if it is new.
struct TestRows {
  std::span<const Column> features;
  std::span<const Row> rows;
};

// What a learner has learnt. It needs neither the fold nor the table, and any number of threads may
// use it at once.
class Model {
 public:
  virtual ~Model() = default;

  // A row's answer depends on its own values alone. The seed plays no part.
  virtual Predictions Predict(TestRows test, const FitOptions& options) const = 0;

  // An estimate, for memory budgets.
  virtual size_t MemoryBytes() const = 0;
};

template <typename Value>
size_t BytesOf(const std::vector<Value>& values) {
  return values.capacity() * sizeof(Value);
}

// A method of learning. An instance only keeps buffers between calls, so it belongs to one thread
// and its past calls never change a result.
class Learner {
 public:
  virtual ~Learner() = default;

  // Trains on the fold's training rows, at least one. After a stop the model must not be used.
  virtual std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) = 0;

  // Gives the trained model's answers for the fold's test rows. A learner overrides this if knowing
  // those rows saves it work or memory.
  virtual void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions);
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
  // The memory of a model, if Train takes well more than Predict does.
  uint64_t (*model_bytes)(const TableSize& size) = nullptr;
};

std::span<const LearnerKind> AllLearners();
std::span<const LearnerKind> ClassicLearners();

// Null if no learner has the name.
const LearnerKind* FindLearner(std::string_view name);

}  // namespace forewarn
