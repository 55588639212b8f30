#pragma once

#include <stop_token>

#include "absl/status/statusor.h"
#include "forewarn/v1/admin.pb.h"

// The calls on calibrations. service.proto has their contracts.

namespace forewarn {

struct Backend;

// CreateCalibration has two steps, so that the caller can be checked again after the long first
// one.
absl::StatusOr<v1::Calibration> FitRequested(Backend& backend, v1::CreateCalibrationRequest request,
                                             const std::stop_token& stop);
absl::Status StoreCalibration(Backend& backend, const v1::Calibration& calibration,
                              v1::CreateCalibrationResponse& response);

absl::Status GetCalibration(Backend& backend, int version, v1::StoredCalibration& stored);
absl::Status ListCalibrations(Backend& backend, const v1::ListCalibrationsRequest& request,
                              v1::ListCalibrationsResponse& response);
absl::Status ActivateCalibration(Backend& backend, int version);

}  // namespace forewarn
