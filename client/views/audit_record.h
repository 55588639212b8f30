#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/files/parse/read_options.h"
#include "client/views/sections.h"
#include "forewarn/v1/ingest.pb.h"
#include "forewarn/v1/station.pb.h"

// What an auditor needs to know about the data behind a verdict.
namespace forewarn::views {

using SampleChanges = google::protobuf::RepeatedPtrField<v1::SampleChange>;
using StationChanges = google::protobuf::RepeatedPtrField<v1::StationChange>;

struct AuditRecord {
  bool on_file() const { return !reading.empty(); }

  // Of the samples in use.
  std::string fingerprint;
  std::map<std::string, int> label_counts;
  int picked_count = 0;
  // In Unix seconds. Unset if no sample has a time.
  std::optional<int64_t> earliest_time;
  std::optional<int64_t> latest_time;

  // Stored samples that are not in use.
  int retracted_count = 0;
  int before_baseline_count = 0;

  SampleChanges sample_changes;
  StationChanges station_changes;

  // Only for a verdict on a file: how it was read, and the rows that were rejected.
  std::vector<std::string> reading;
  std::vector<RejectedRow> rejected_rows;
};

// Corrections and changes of settings together, oldest first.
Listing ListHistory(const SampleChanges& sample_changes, const StationChanges& station_changes);

std::vector<Section> AuditSections(const v1::Station& station, const AuditRecord& record);

}  // namespace forewarn::views
