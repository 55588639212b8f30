#pragma once

#include <google/protobuf/text_format.h>

#include <string>
#include <vector>

#include "server/calibration/calibrate.h"
#include "server/measure/measure.h"
#include "server/verdict/checkpoint.h"
#include "tests/service/fixture.h"

namespace forewarn {

// With no server, no storage and a new table each time, as Api::Checkpoints gives them.
inline std::vector<std::string> FromScratch(
    const Samples& samples, const v1::Calibration& calibration = ShippedCalibration()) {
  v1::Settings settings;
  settings.set_target_error(0.3);
  std::vector<std::string> checkpoints;
  for (size_t size = 100; size <= samples.size(); size += 100) {
    Table table(ToyFeatures());
    table.Append(Slice(samples, 0, size));
    v1::Checkpoint checkpoint =
        Must(MakeCheckpoint(Must(Measure(table, settings, {})), settings, calibration));
    if (size + 100 <= samples.size() && checkpoint.has_diagnosis()) {
      checkpoint.mutable_diagnosis()->clear_review();
    }
    google::protobuf::TextFormat::PrintToString(checkpoint, &checkpoints.emplace_back());
  }
  return checkpoints;
}

}  // namespace forewarn
