#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/classifier.pb.h"
#include "server/estimation/effort.h"
#include "server/learners/learner.h"
#include "server/model/sample_coder.h"
#include "server/model/seen_rows.h"

namespace forewarn {

// A learner's model with all that it takes to label a station's new samples: the coding of their
// features, the labels and the threshold. Any number of threads may use it.
class Classifier {
 public:
  // Trains the promise's learner on all of the table. `features` are the station's, of which the
  // table may leave some out. Fails if the table has only one label, or by being cancelled.
  static absl::StatusOr<Classifier> Train(std::span<const v1::Feature> features, const Table& table,
                                          v1::Promise promise, const std::stop_token& stop = {});

  // Each sample's class at the threshold, and its scores for all classes. The samples have the
  // station's columns and must pass CheckValues. After a stop the result means nothing.
  Predictions Predict(std::span<const v1::Sample> samples, const Effort& effort = {}) const;

  const v1::Promise& promise() const { return promise_; }
  // By class.
  const std::vector<std::string>& labels() const { return labels_; }
  // Unset if the station has no good label, or no sample had it.
  std::optional<uint8_t> good_class() const { return good_class_; }
  // Set only with a good class.
  std::optional<float> threshold() const;

  // What the model's scores are multiplied by. Empty if they are not.
  const std::vector<float>& class_weights() const { return class_weights_; }

  const SampleCoder& coder() const { return coder_; }
  const Model& model() const { return *model_; }
  const SeenRows& seen_rows() const { return seen_rows_; }

  // An estimate, for memory budgets.
  size_t MemoryBytes() const;

 private:
  Classifier(std::span<const v1::Feature> features, const Table& table, v1::Promise promise,
             std::unique_ptr<const Model> model);

  void ApplyThreshold(Predictions& predictions) const;

  v1::Promise promise_;
  SampleCoder coder_;
  SeenRows seen_rows_;
  std::vector<float> class_weights_;
  std::vector<std::string> labels_;
  std::optional<uint8_t> good_class_;
  std::unique_ptr<const Model> model_;
};

}  // namespace forewarn
