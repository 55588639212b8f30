#pragma once

#include <optional>

#include "forewarn/v1/station.pb.h"
#include "proto/limits.h"
#include "storage/stations.h"

namespace forewarn {

// A station's verdict, which is the last in its log. After a change the verdict stands, marked as
// outdated, until the checkpoints made again have reached its size: were it to follow them up from
// 100 samples, a STOP would vanish for a while with every correction.
struct CurrentVerdict {
  static CurrentVerdict Of(Sql& sql, const StationRow& station);

  // Whether it rests on a valid checkpoint of at least this size.
  bool Covers(int size) const { return !outdated && verdict.sample_count() >= size; }

  // TOO_EARLY, of size 0, if the station has no checkpoint.
  v1::IssuedVerdict verdict;
  bool outdated = false;
  int calibration_version = 0;
};

// Stands in, with size 0, once a station has lost its checkpoints.
v1::Checkpoint EmptyCheckpoint();

// Makes the checkpoint the station's verdict. One that rests on an earlier revision of the station
// is outdated from the start.
void IssueVerdict(Sql& sql, const StationRow& station, const v1::Checkpoint& checkpoint,
                  std::optional<int> earlier_revision = std::nullopt);

}  // namespace forewarn
