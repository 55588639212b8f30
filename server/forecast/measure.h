#pragma once

#include "absl/status/statusor.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "server/estimation/effort.h"
#include "server/table/table.h"

namespace forewarn {

// Names what Measure does. Whatever changes a measured value needs a new name and new records.
inline constexpr char kProtocol[] = "10x2-fold/2";

// Whether the checkpoint at this multiple of kBlockSize must be measured even by a server that has
// fallen behind.
bool IsNeverSkipped(int sample_count);

// Whether a measurement made under one of the settings also holds under the other.
bool MeasuresAlike(const v1::Settings& first, const v1::Settings& second);

// Whether it was made with rbf_svm on.
bool HasOptInLearner(const v1::Measurement& measurement);

// Measures the checkpoint of all the table's rows. Fails only by being cancelled.
absl::StatusOr<v1::Measurement> Measure(const Table& table, const v1::Settings& settings,
                                        const Effort& effort);

// The same less the evidence, which no regression reads.
absl::StatusOr<v1::Measurement> MeasureForCalibration(const Table& table,
                                                      const v1::Settings& settings,
                                                      const Effort& effort);

}  // namespace forewarn
