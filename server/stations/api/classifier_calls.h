#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "forewarn/v1/classifier.pb.h"
#include "server/stations/ingest/column_order.h"

// The calls on a station's classifier. service.proto has their contracts. Each gives up waiting for
// the classifier once `abandoned` says so.

namespace forewarn {

struct Backend;

// Appends a batch's samples to `rows`, with their values in the order of `features`. Fails if a
// column does not match or a sample fails the check.
absl::Status AppendRows(std::span<const v1::Feature> features, const v1::Batch& batch,
                        RowCheck check, std::vector<v1::Sample>& rows);

absl::Status Predict(Backend& backend, const v1::PredictRequest& request,
                     v1::PredictResponse& response, absl::FunctionRef<bool()> abandoned);

// `read` replaces the request with the next, or gives false after the last.
absl::Status Validate(Backend& backend, v1::ValidateRequest request,
                      absl::FunctionRef<bool(v1::ValidateRequest&)> read,
                      v1::ValidateResponse& response, absl::FunctionRef<bool()> abandoned);

absl::Status ExportModel(Backend& backend, const v1::ExportModelRequest& request,
                         absl::FunctionRef<absl::Status(const v1::ExportModelResponse&)> send,
                         absl::FunctionRef<bool()> abandoned);

}  // namespace forewarn
