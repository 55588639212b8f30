#include "server/stations/footprint.h"

#include <algorithm>

#include "proto/rules.h"
#include "server/learners/probe_grids.h"
#include "server/learners/vector_math.h"
#include "storage/samples.h"

namespace forewarn {

Shape Shape::Of(Sql& sql, const StationRow& station, int rows) {
  const Columns columns = Columns::Of(ReadFeatures(sql, station.id));
  const int nominal_features = static_cast<int>(columns.nominal.size());
  return {.rows = rows,
          .numeric_features = static_cast<int>(columns.numeric.size()),
          .nominal_features = nominal_features,
          .nominal_values = static_cast<int>(
              std::min<int64_t>(station.nominal_value_count, int64_t{rows} * nominal_features)),
          .classes = static_cast<int>(ReadLabels(sql, station.id).size()),
          .rbf_svm = ReadSettings(sql, station.id).rbf_svm()};
}

Footprint Footprint::OfCheckpoint(const Shape& shape) {
  const uint64_t rows = shape.rows;
  const uint64_t numeric = shape.numeric_features;
  const uint64_t features = numeric + shape.nominal_features;
  const uint64_t classes = shape.classes;
  const uint64_t values = shape.nominal_values;
  // The tree learners' counts, for each feature and class. Narrower vectors need more of them.
  const uint64_t probe_bytes = 2400 * kMostLanes / std::min(FloatsPerVector(), kMostLanes);
  Footprint footprint;
  // The table, and every trial's predictions. Only numbers are kept with their sorted order.
  footprint.shared_bytes = rows * (1200 + 10 * features + 20 * numeric) + 128 * values;
  // Each learner's own coding of the fold, and its scores.
  footprint.thread_bytes = (1 << 20) + rows * (800 + 19 * features + 128 * classes) +
                           classes * (probe_bytes * features + 32 * values);
  if (shape.rbf_svm) {
    // LIBSVM's copy of the samples, and its cache of kernel values.
    footprint.thread_bytes += 40 * rows * features + std::min<uint64_t>(4 * rows * rows, 100 << 20);
  }
  return footprint;
}

Footprint Footprint::OfCalibration(const Shape& shape) {
  const uint64_t numeric = shape.numeric_features;
  const uint64_t nominal = shape.nominal_features;
  Footprint footprint = OfCheckpoint(shape);
  // The samples are held twice as messages: as they arrived, and shuffled.
  footprint.shared_bytes += 2 * (400 + 8 * numeric + 64 * nominal) * shape.rows;
  return footprint;
}

// Each thread fits one fold, with a case for every learner and plan of a checkpoint.
Footprint Footprint::OfFit(uint64_t checkpoint_count) {
  const uint64_t bytes = checkpoint_count * (16 << 10);
  return {bytes, bytes};
}

}  // namespace forewarn
