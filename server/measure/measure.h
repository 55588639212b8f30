#pragma once

#include "absl/status/statusor.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "server/estimation/effort.h"
#include "server/table/table.h"

namespace forewarn {

// Names what Measure does. Whatever changes a measured value needs a new name and new records.
inline constexpr char kProtocol[] = "2-fold+forward/3";

// Whether the checkpoint at this multiple of kCheckpointStep must be measured even by a server that
// has fallen behind.
bool IsNeverSkipped(int sample_count);

// The largest of those up to this size; 0 if there is none.
int NeverSkippedUpTo(int sample_count);

// How many samples the measurement's figures rest on.
int MeasuredSize(const v1::Measurement& measurement);

// Measures the checkpoint of all the table's rows. Fails only by being cancelled.
absl::StatusOr<v1::Measurement> Measure(const Table& table, const v1::Settings& settings,
                                        const Effort& effort);

}  // namespace forewarn
