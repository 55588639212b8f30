#pragma once

#include <span>
#include <vector>

#include "forewarn/v1/calibration.pb.h"
#include "server/calibration/validation.h"

namespace forewarn {

// How the forecasts and the verdicts on them compare with what really happened. A campaign's
// forecasts must be in order. A figure with no cases is left out.
std::vector<v1::AccuracyFigure> ScoreForecasts(std::span<const LeftOutForecast> forecasts);

}  // namespace forewarn
