#include "server/stations/api/station_classifier.h"

#include <algorithm>
#include <chrono>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/progress.h"
#include "server/stations/checkpoints/current_verdict.h"

namespace forewarn {
namespace {

// One look at a station's verdict and the classifier that is kept for it.
struct Look {
  ClassifierCache::Key key;
  StationClassifier kept;
  // Whether that is valid, and rests on the checkpoint that is due or a later one.
  bool kept_is_due = false;
  // Whether training cannot start before a checkpoint is made.
  bool awaits_checkpoint = false;
  // Why the training that is needed cannot start.
  absl::Status failure;
};

// Features may be added at the end, but one that changes its type moves the values of others.
bool TakesFeatures(const Classifier& classifier, std::span<const v1::Feature> features) {
  const std::span<const v1::Feature> known = classifier.coder().features();
  return known.size() <= features.size() &&
         std::ranges::equal(known, features.first(known.size()),
                            [](const v1::Feature& a, const v1::Feature& b) {
                              return a.name() == b.name() && a.type() == b.type();
                            });
}

// Lowers `due` to the size of the station's newest checkpoint.
absl::Status LookAndStartTraining(Backend& backend, Sql& sql, const WantedClassifier& wanted,
                                  int& due, Look& look) {
  FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, wanted.station));
  due = backend.policy.SizesOf(sql, row.id).Newest(std::min(due, row.sample_count));
  if (due == 0) {
    return absl::FailedPreconditionError(
        absl::StrCat("station ", Quoted(row.name), " has no checkpoint yet: it has ",
                     row.sample_count, " samples, and the first comes at ", kCheckpointStep));
  }
  const CurrentVerdict current = CurrentVerdict::Of(sql, row);
  look.key = {row.id, wanted.learners};
  look.kept.features = ReadFeatures(sql, row.id);
  look.awaits_checkpoint = !current.Covers(wanted.newest ? due : 1);
  look.kept.classifier = backend.classifiers.Find(look.key);
  if (look.kept.classifier != nullptr &&
      !TakesFeatures(*look.kept.classifier, look.kept.features)) {
    look.kept.classifier = nullptr;
  }
  if (look.kept.classifier != nullptr) {
    const v1::Promise& promise = look.kept.classifier->promise();
    look.kept.outdated = current.outdated || promise.revision() != row.revision ||
                         promise.calibration_version() != current.calibration_version;
    look.kept_is_due = !look.kept.outdated && promise.sample_count() >= due;
    if (!look.kept.outdated && promise.sample_count() >= current.verdict.sample_count())
      return absl::OkStatus();
  }
  if (look.awaits_checkpoint || backend.classifiers.IsTraining(look.key, row.revision))
    return absl::OkStatus();
  absl::StatusOr<TrainingTask> task =
      TrainingTask::Read(sql, row, current, wanted.learners, backend.calibrations);
  look.failure = task.ok() ? backend.classifiers.Train(look.key, *std::move(task)) : task.status();
  return absl::OkStatus();
}

// A column that is filled in after inspection does not exist yet when a part is judged. Rows may
// leave out late features, so the ignored ones pass for such.
void MakeIgnoredOptional(StationClassifier& found) {
  const auto& ignored = found.classifier->promise().settings().ignore().features();
  for (v1::Feature& feature : found.features) {
    if (std::ranges::count(ignored, feature.name()) > 0) feature.set_late(true);
  }
}

}  // namespace

absl::StatusOr<StationClassifier> GetClassifier(Backend& backend, const WantedClassifier& wanted,
                                                absl::FunctionRef<bool()> abandoned) {
  constexpr std::chrono::milliseconds kPause(100);
  // Samples that arrive after the first look must not keep the caller waiting.
  int due = kMaxSamples;
  do {
    Look look;
    FOREWARN_RETURN_IF_ERROR(backend.database->Read(
        [&](Sql& sql) { return LookAndStartTraining(backend, sql, wanted, due, look); }));
    if (look.kept.classifier != nullptr && (!wanted.newest || look.kept_is_due)) {
      MakeIgnoredOptional(look.kept);
      return std::move(look.kept);
    }
    FOREWARN_RETURN_IF_ERROR(look.failure);
    if (!look.awaits_checkpoint) {
      backend.classifiers.Await(look.key, kPause);
      continue;
    }
    FOREWARN_ASSIGN_OR_RETURN(
        const Progress progress,
        AwaitCheckpoints(backend, wanted.station, {.sample_count = due, .history = false}, 1,
                         abandoned));
    if (progress == Progress::kFailed) {
      return absl::FailedPreconditionError("the station's checkpoint failed: " +
                                           backend.checkpointer.HealthOf(look.key.first).failure);
    }
  } while (!abandoned());
  return absl::CancelledError("cancelled");
}

}  // namespace forewarn
