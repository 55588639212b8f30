#include "server/stations/api/feature_rankings.h"

#include <algorithm>
#include <vector>

#include "common/status_macros.h"
#include "proto/limits.h"
#include "server/model/feature_ranking.h"
#include "server/stations/api/backend.h"
#include "server/stations/checkpoints/current_verdict.h"
#include "server/stations/checkpoints/station_table.h"
#include "storage/sample_changes.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

// Someone is waiting for the answer.
constexpr int kMostRankingRows = 4000;
constexpr int kMostRankingValues = 2'000'000;

// What a ranking is made from, read from one snapshot of the database.
struct RankingTask {
  // Its baseline is moved up to the first sample that the ranking uses.
  StationRow station;
  std::vector<v1::Feature> features;
  int checkpoint_size = 0;
  int last_change = 0;
  Shape shape;
  // Null if there is nothing to rank.
  const LearnerKind* learner = nullptr;
};

absl::Status ReadRankingTask(Sql& sql, const std::string& name, RankingTask& task) {
  FOREWARN_ASSIGN_OR_RETURN(task.station, FindStation(sql, name));
  const CurrentVerdict current = CurrentVerdict::Of(sql, task.station);
  if (current.outdated || current.verdict.verdict() == v1::VERDICT_TOO_EARLY)
    return absl::OkStatus();
  task.learner = FindLearner(current.verdict.recommendation().learner());
  task.features = ReadFeatures(sql, task.station.id);
  task.checkpoint_size = current.verdict.sample_count();
  task.last_change = LastSampleChange(sql, task.station.id);
  const int rows = std::min({task.checkpoint_size, kMostRankingRows,
                             kMostRankingValues / static_cast<int>(task.features.size())});
  task.shape = Shape::Of(sql, task.station, rows);
  // Retractions only make this start earlier, so there are enough samples after it.
  task.station.baseline_position += task.checkpoint_size - rows;
  return absl::OkStatus();
}

absl::StatusOr<v1::FeatureRanking> RunRankingTask(Backend& backend, const RankingTask& task,
                                                  const std::stop_token& stop) {
  FOREWARN_ASSIGN_OR_RETURN(
      const MemoryBudget::Allowance allowance,
      backend.memory.Allow(Footprint::OfClassifier(task.shape, *task.learner), 1));
  FOREWARN_ASSIGN_OR_RETURN(const MemoryBudget::Reservation reservation,
                            backend.AwaitMemory(allowance, stop));
  StationTable samples(task.station, task.features, task.shape.settings);
  FOREWARN_RETURN_IF_ERROR(samples.GrowTo(
      *backend.database, Subsample(task.shape.rows, task.features.size()), task.last_change, stop));
  return RankFeatures(samples.table(), *task.learner, task.shape.settings.seed(), stop);
}

}  // namespace

absl::Status FeatureRankings::Get(Backend& backend, const std::string& station,
                                  v1::RankFeaturesResponse& response, const std::stop_token& stop) {
  RankingTask task;
  FOREWARN_RETURN_IF_ERROR(
      backend.database->Read([&](Sql& sql) { return ReadRankingTask(sql, station, task); }));
  if (task.learner == nullptr) return absl::OkStatus();
  const Basis basis(task.station.revision, task.checkpoint_size, task.learner->name);
  {
    const MutexLock lock(mutex_);
    if (const auto last = last_.find(task.station.id);
        last != last_.end() && last->second.first == basis) {
      *response.mutable_ranking() = last->second.second;
      return absl::OkStatus();
    }
  }
  FOREWARN_ASSIGN_OR_RETURN(*response.mutable_ranking(), RunRankingTask(backend, task, stop));
  const MutexLock lock(mutex_);
  // Entries of deleted stations must not pile up.
  if (last_.size() >= kMaxStations) last_.clear();
  last_[task.station.id] = {basis, response.ranking()};
  return absl::OkStatus();
}

}  // namespace forewarn
