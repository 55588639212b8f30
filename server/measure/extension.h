// Carries a measurement over to a few more samples, which could hardly move its figures.

#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "server/estimation/effort.h"
#include "server/table/table.h"

namespace forewarn {

// The size of the measurement that the checkpoint at this multiple of kCheckpointStep extends. It
// is less than 10% below that, and equal to it if the checkpoint is measured in full.
int BaseSize(int sample_count);

// Trains the base's best learner on the base's rows, and tests it on the table's further ones. If
// they err as expected, this gives the base as a measurement of them all. Otherwise it gives
// nothing, and they must be measured in full. Fails only by being cancelled.
absl::StatusOr<std::optional<v1::Measurement>> Extend(v1::Measurement base, const Table& table,
                                                      const v1::Settings& settings,
                                                      const Effort& effort);

}  // namespace forewarn
