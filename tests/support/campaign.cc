#include "tests/support/campaign.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "common/file.h"
#include "common/random.h"
#include "server/estimation/splits.h"
#include "server/measure/measure.h"
#include "server/verdict/checkpoint.h"

namespace forewarn {
namespace {

std::filesystem::path cache_folder;

std::filesystem::path CachePath(const DataSet& data, const std::string& good_label, Looks looks) {
  const std::hash<std::string> hash;
  uint64_t key = hash(good_label) + static_cast<int>(looks);
  for (const v1::Sample& sample : data.samples) {
    key = DeriveSeed(key, hash(sample.SerializeAsString()));
  }
  return cache_folder / fmt::format("{:016x}.pb", key);
}

}  // namespace

void CacheCampaignsIn(const std::string& folder) {
  cache_folder = folder;
  std::filesystem::create_directories(cache_folder);
}

v1::Campaign MeasureCampaign(const DataSet& data, const std::string& good_label, Looks looks) {
  v1::Campaign campaign;
  const std::filesystem::path path = cache_folder.empty() ? "" : CachePath(data, good_label, looks);
  if (std::ifstream in(path, std::ios::binary); in && campaign.ParseFromIstream(&in))
    return campaign;

  v1::Settings settings;
  if (!good_label.empty()) settings.set_good_label(good_label);
  Table table(data.features);
  while (table.row_count() + kCheckpointStep <= data.samples.size()) {
    table.Append(std::span(data.samples).subspan(table.row_count(), kCheckpointStep));
    if (looks == Looks::kNeverSkipped && !IsNeverSkipped(table.row_count())) continue;
    *campaign.add_measurements() = Measure(table, settings, Effort()).value();
  }
  if (!path.empty()) {
    // Another run may be reading the folder. A campaign that is not cached is measured again.
    WriteWholeFile(path, campaign.SerializeAsString(), kAnyone).IgnoreError();
  }
  return campaign;
}

std::vector<v1::Checkpoint> JudgeCampaign(const v1::Campaign& campaign,
                                          const v1::Settings& settings) {
  std::vector<v1::Checkpoint> checkpoints;
  for (const v1::Measurement& measurement : campaign.measurements()) {
    checkpoints.push_back(MakeCheckpoint(measurement, settings, ShippedCalibration()).value());
  }
  return checkpoints;
}

v1::Settings ErrorTarget(double target_error) {
  v1::Settings settings;
  settings.set_target_error(target_error);
  return settings;
}

v1::Settings Limits(const std::string& good_label, double max_escape, double max_overkill) {
  v1::Settings settings;
  settings.set_good_label(good_label);
  settings.set_max_escape(max_escape);
  settings.set_max_overkill(max_overkill);
  return settings;
}

bool IsGood(const v1::Checkpoint& checkpoint) {
  return checkpoint.verdict() == v1::VERDICT_TARGET_MET ||
         checkpoint.verdict() == v1::VERDICT_ON_TRACK;
}

bool IsStop(const v1::Checkpoint& checkpoint) { return checkpoint.verdict() == v1::VERDICT_STOP; }

}  // namespace forewarn
