#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/model/classifier.h"

namespace forewarn {

struct Backend;

// Which of a station's classifiers a caller wants.
struct WantedClassifier {
  std::string station;
  // The recommended learner if it is among these or there are none, and else the best of them.
  std::vector<std::string> learners;
  // Whether to wait for the checkpoint that is due and its classifier, even if an earlier one is
  // at hand.
  bool newest = true;
};

struct StationClassifier {
  std::shared_ptr<const Classifier> classifier;
  // Whether the station or the calibration has changed since, other than by new samples. Never for
  // the newest.
  bool outdated = false;
  // The station's features today. The classifier takes samples that have these.
  std::vector<v1::Feature> features;
};

// Gives a classifier trained on the samples of the station's checkpoint, and has it trained if need
// be. Fails with CANCELLED if `abandoned` says so while it waits.
absl::StatusOr<StationClassifier> GetClassifier(Backend& backend, const WantedClassifier& wanted,
                                                absl::FunctionRef<bool()> abandoned);

}  // namespace forewarn
