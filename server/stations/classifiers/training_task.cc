#include "server/stations/classifiers/training_task.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"
#include "server/model/classifier.h"
#include "server/model/promise.h"
#include "server/stations/checkpoints/calibration_cache.h"
#include "server/stations/checkpoints/current_verdict.h"
#include "server/stations/checkpoints/station_table.h"
#include "server/verdict/checkpoint.h"
#include "storage/checkpoints.h"
#include "storage/sample_changes.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

absl::Status CheckMeasured(const v1::Measurement& measurement,
                           const std::vector<std::string>& learners) {
  std::vector<std::string> measured;
  for (const v1::LearnerMeasurement& learner : measurement.learners())
    measured.push_back(learner.learner());
  for (const std::string& learner : learners) {
    if (std::ranges::count(measured, learner) > 0) continue;
    return Invalid("the station does not measure a learner {}; it has {}", Quoted(learner),
                   absl::StrJoin(measured, ", "));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TrainingTask> TrainingTask::Read(Sql& sql, const StationRow& station,
                                                const CurrentVerdict& current,
                                                const std::vector<std::string>& learners,
                                                CalibrationCache& calibrations) {
  const int size = current.verdict.sample_count();
  const v1::Settings settings = ReadSettings(sql, station.id);
  std::optional<v1::Checkpoint> checkpoint =
      FindForecast(sql, station.id, current.calibration_version, size);
  const std::string recommended = checkpoint ? checkpoint->recommendation().learner() : "";
  if (!checkpoint || FindLearner(recommended) == nullptr) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the checkpoint of station ", Quoted(station.name), " recommends no learner yet"));
  }
  if (!learners.empty() && std::ranges::count(learners, recommended) == 0) {
    v1::Measurement measurement = ReadMeasurement(sql, station.id, size);
    FOREWARN_RETURN_IF_ERROR(CheckMeasured(measurement, learners));
    FOREWARN_ASSIGN_OR_RETURN(const auto calibration,
                              calibrations.Get(sql, current.calibration_version));
    FOREWARN_ASSIGN_OR_RETURN(
        checkpoint,
        RecommendAmong(learners, *checkpoint, std::move(measurement), settings, *calibration));
  }

  TrainingTask task;
  task.station = station;
  task.features = ReadFeatures(sql, station.id);
  task.last_change = LastSampleChange(sql, station.id);
  task.promise = PromiseOf(*checkpoint, settings);
  task.promise.set_station(station.name);
  task.promise.set_revision(station.revision);
  task.promise.set_calibration_version(current.calibration_version);
  task.promise.set_recommended_learner(recommended);
  const Shape shape = Shape::Of(sql, station, Subsample(size, task.features.size()).size());
  task.footprint = Footprint::OfClassifier(shape, *FindLearner(task.promise.learner()));
  return task;
}

absl::StatusOr<std::shared_ptr<const Classifier>> TrainingTask::Run(
    Database& database, const std::stop_token& stop) const {
  try {
    StationTable samples(station, features, promise.settings());
    const Subsample rows(promise.sample_count(), features.size());
    FOREWARN_RETURN_IF_ERROR(samples.GrowTo(database, rows, last_change, stop));
    FOREWARN_ASSIGN_OR_RETURN(Classifier classifier,
                              Classifier::Train(features, samples.table(), promise, stop));
    return std::make_shared<const Classifier>(std::move(classifier));
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("training ", promise.learner(), ": ", error.what()));
  }
}

}  // namespace forewarn
