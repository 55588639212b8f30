#include "server/stations/api/pace.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "storage/checkpoints.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

constexpr double kSecondsPerDay = 86'400;
constexpr int kLatestSamples = 1'000;
constexpr int kLatestVerdicts = 20;
// Verdicts that follow one another faster than this come from one file, and show no pace.
constexpr int kLeastPauseSeconds = 10;

struct Moment {
  int samples = 0;
  int64_t seconds = 0;
};

std::optional<double> SamplesPerDay(const std::vector<Moment>& moments) {
  if (moments.empty()) return std::nullopt;
  const int samples = moments.back().samples - moments.front().samples;
  const int64_t seconds = moments.back().seconds - moments.front().seconds;
  if (samples <= 0 || seconds < kLeastPauseSeconds) return std::nullopt;
  return samples * kSecondsPerDay / seconds;
}

std::vector<Moment> TimesOfSamples(Sql& sql, const StationRow& row) {
  std::vector<Moment> moments;
  const int last = row.stored_sample_count;
  for (const int position : {std::max(row.baseline_position, last - kLatestSamples), last}) {
    const std::optional<v1::StoredSample> stored = FindSampleAt(sql, row.id, position);
    if (stored && stored->sample().has_time()) {
      moments.push_back({position, stored->sample().time().seconds()});
    }
  }
  return moments;
}

// The last verdict of each burst that new samples brought.
std::vector<Moment> TimesOfVerdicts(Sql& sql, const StationRow& row) {
  std::vector<Moment> moments;
  ScanVerdicts(
      sql, row.id, std::max(0, LastVerdictNumber(sql, row.id) - kLatestVerdicts),
      [&](int, const v1::IssuedVerdict& verdict) {
        const Moment moment = {verdict.sample_count(), verdict.time().seconds()};
        if (!moments.empty() && moment.samples == moments.back().samples) return true;
        if (!moments.empty() && moment.samples < moments.back().samples) moments.clear();
        if (!moments.empty() && moment.seconds - moments.back().seconds < kLeastPauseSeconds) {
          moments.pop_back();
        }
        moments.push_back(moment);
        return true;
      });
  return moments;
}

}  // namespace

void AddPace(Sql& sql, const StationRow& row, v1::Station& station) {
  std::optional<double> pace = SamplesPerDay(TimesOfSamples(sql, row));
  if (!pace) pace = SamplesPerDay(TimesOfVerdicts(sql, row));
  if (!pace) return;
  station.set_samples_per_day(*pace);
  for (const v1::Checkpoint& checkpoint : station.checkpoints()) {
    const int since = std::max(0, station.sample_count() - checkpoint.sample_count());
    if (checkpoint.samples_left() > since) {
      station.set_days_left((checkpoint.samples_left() - since) / *pace);
    }
    if (checkpoint.samples_saved() > since) {
      station.set_days_saved((checkpoint.samples_saved() - since) / *pace);
    }
  }
}

}  // namespace forewarn
