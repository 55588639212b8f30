#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "forewarn/v1/checkpoint.pb.h"
#include "server/calibration/outcomes.h"
#include "server/estimation/effort.h"

namespace forewarn {

// The regressions and curves that these outcomes give, without accuracy figures.
v1::Calibration FitOutcomes(std::span<const Outcome* const> outcomes);

// What a station would have been told by a calibration that had never seen its family.
struct LeftOutForecast {
  const Outcome* outcome = nullptr;
  // Its forecasts, but no diagnosis or verdict.
  v1::Checkpoint checkpoint;
};

// Splits the families into folds and forecasts each fold's `wanted` outcomes by a fit on all the
// other folds, which also chooses the terms anew. Anchors are left out in their turn too. The
// result keeps the outcomes' order.
absl::StatusOr<std::vector<LeftOutForecast>> ForecastLeftOut(std::span<const Outcome> outcomes,
                                                             bool (*wanted)(const Outcome&),
                                                             const Effort& effort);

}  // namespace forewarn
