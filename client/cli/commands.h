#pragma once

#include "absl/status/statusor.h"
#include "client/cli/arguments.h"

// One function for each command. They print their results; the caller prints a failure.
namespace forewarn::cli {

// `check` follows monitoring plugins instead: 0 fine, 1 warning, 2 critical, 3 unknown.
inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitUnknown = 3;

// send.cc
absl::Status Send(const Arguments& arguments);
absl::Status Analyze(const Arguments& arguments);

// view.cc
absl::Status ShowStatus(const Arguments& arguments);
absl::Status Show(const Arguments& arguments);
absl::Status Report(const Arguments& arguments);
absl::Status Compare(const Arguments& arguments);
absl::Status ListVerdicts(const Arguments& arguments);
// Gives the exit code.
absl::StatusOr<int> Check(const Arguments& arguments);

// board.cc
absl::Status ServeBoard(const Arguments& arguments);

// samples.cc
absl::Status ListSuspects(const Arguments& arguments);
absl::Status Relabel(const Arguments& arguments);
absl::Status Retract(const Arguments& arguments);
absl::Status ShowHistory(const Arguments& arguments);
absl::Status Export(const Arguments& arguments);

// manage.cc
absl::Status ChangeSettings(const Arguments& arguments);
absl::Status RestartBaseline(const Arguments& arguments);
absl::Status Delete(const Arguments& arguments);
absl::Status Backup(const Arguments& arguments);
absl::Status CreateToken(const Arguments& arguments);
absl::Status ListTokens(const Arguments& arguments);
absl::Status RevokeToken(const Arguments& arguments);

// calibrate.cc
absl::Status Calibrate(const Arguments& arguments);
absl::Status ListCalibrations(const Arguments& arguments);
absl::Status ShowCalibration(const Arguments& arguments);
absl::Status ActivateCalibration(const Arguments& arguments);

// decompose.cc
absl::Status Decompose(const Arguments& arguments);

// simulate.cc
absl::Status WriteSimulation(const Arguments& arguments);

}  // namespace forewarn::cli
