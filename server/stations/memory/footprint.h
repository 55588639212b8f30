#pragma once

#include <cstdint>

#include "forewarn/v1/settings.pb.h"

namespace forewarn {

class Sql;
struct LearnerKind;
struct StationRow;

// What the memory for measuring a station depends on.
struct Shape {
  // The shape of the station's first `rows` samples, at most.
  static Shape Of(Sql& sql, const StationRow& station, int rows);

  int rows = 0;
  int numeric_features = 0;
  int nominal_features = 0;
  // The distinct values of all features together.
  int nominal_values = 0;
  int classes = 0;
  v1::Settings settings = {};
};

// An estimate of the memory that a piece of work needs. `load-benchmark memory` compares it with
// the peaks of real checkpoints, which a change to a learner can move.
struct Footprint {
  // For a table and the measurement of its checkpoint.
  static Footprint OfCheckpoint(const Shape& shape);
  // For a table and the training of a classifier on it.
  static Footprint OfClassifier(const Shape& shape, const LearnerKind& learner);
  // For the samples and all that a calibration measures on them.
  static Footprint OfCalibration(const Shape& shape);
  // For fitting a calibration to records with this many checkpoints in all.
  static Footprint OfFit(uint64_t checkpoint_count);

  uint64_t Bytes(int threads) const { return shared_bytes + threads * thread_bytes; }

  uint64_t shared_bytes = 0;
  uint64_t thread_bytes = 0;
};

}  // namespace forewarn
