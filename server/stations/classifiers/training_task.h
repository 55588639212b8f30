#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/classifier.pb.h"
#include "server/stations/memory/footprint.h"
#include "storage/stations.h"

namespace forewarn {

class CalibrationCache;
class Classifier;
class Database;
struct CurrentVerdict;

// The training of one classifier, on the samples behind a station's verdict.
struct TrainingTask {
  // The verdict must have a checkpoint, and not be outdated. The learner is the best of `learners`,
  // or without any the recommended one.
  static absl::StatusOr<TrainingTask> Read(Sql& sql, const StationRow& station,
                                           const CurrentVerdict& current,
                                           const std::vector<std::string>& learners,
                                           CalibrationCache& calibrations);

  // Uses the samples as they were when the task was read.
  absl::StatusOr<std::shared_ptr<const Classifier>> Run(Database& database,
                                                        const std::stop_token& stop) const;

  StationRow station;
  std::vector<v1::Feature> features;
  int last_change = 0;
  v1::Promise promise;
  Footprint footprint;
};

}  // namespace forewarn
