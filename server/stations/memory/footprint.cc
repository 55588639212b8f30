#include "server/stations/memory/footprint.h"

#include <algorithm>

#include "proto/rules.h"
#include "server/learners/code_tiles.h"
#include "server/learners/simd/bin_edges.h"
#include "server/learners/simd/vector_math.h"
#include "server/measure/learner_choice.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

TableSize SizeOf(const Shape& shape) {
  TableSize size;
  size.rows = shape.rows;
  size.numeric_features = shape.numeric_features;
  size.nominal_features = shape.nominal_features;
  size.nominal_values = shape.nominal_values;
  size.classes = shape.classes;
  return size;
}

}  // namespace

Shape Shape::Of(Sql& sql, const StationRow& station, int rows) {
  const Columns columns = Columns::Of(ReadFeatures(sql, station.id));
  const int nominal_features = static_cast<int>(columns.nominal.size());
  return {.rows = rows,
          .numeric_features = static_cast<int>(columns.numeric.size()),
          .nominal_features = nominal_features,
          .nominal_values = static_cast<int>(
              std::min<int64_t>(station.nominal_value_count, int64_t{rows} * nominal_features)),
          .classes = static_cast<int>(ReadLabels(sql, station.id).size()),
          .settings = ReadSettings(sql, station.id)};
}

Footprint Footprint::OfCheckpoint(const Shape& shape) {
  const uint64_t rows = shape.rows;
  const uint64_t numeric = shape.numeric_features;
  const uint64_t features = numeric + shape.nominal_features;
  const uint64_t classes = shape.classes;
  const uint64_t values = shape.nominal_values;
  // The tree learners' counts, for each feature and class. Narrower vectors need more of them.
  const uint64_t histogram_bytes = 2400 * kMaxLanes / std::min(FloatsPerVector(), kMaxLanes);
  Footprint footprint;
  // The table, and every trial's predictions. Only numbers are kept with their sorted order.
  footprint.shared_bytes = rows * (1200 + 10 * features + 20 * numeric) + 128 * values;
  // Each learner's own coding of the fold, and its scores.
  footprint.thread_bytes = (1 << 20) + rows * (800 + 20 * features + 128 * classes) +
                           classes * (histogram_bytes * features + 32 * values) +
                           CodeTiles::Bytes(rows, features);
  for (const LearnerKind& learner : LearnersFor(shape.settings)) {
    if (learner.extra_bytes != nullptr)
      footprint.thread_bytes += learner.extra_bytes(SizeOf(shape));
  }
  return footprint;
}

Footprint Footprint::OfClassifier(const Shape& shape, const LearnerKind& learner) {
  Footprint footprint = OfCheckpoint(shape);
  if (learner.model_bytes != nullptr) footprint.shared_bytes += learner.model_bytes(SizeOf(shape));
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
  const uint64_t bytes = checkpoint_count * (21 << 10);
  return {bytes, bytes};
}

}  // namespace forewarn
