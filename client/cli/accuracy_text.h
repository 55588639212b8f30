#pragma once

#include <string>

#include "forewarn/v1/calibration.pb.h"

namespace forewarn::cli {

// A calibration's accuracy on left-out families, as tables for standard output.
std::string AccuracyText(const v1::Calibration& calibration);

}  // namespace forewarn::cli
