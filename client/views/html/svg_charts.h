#pragma once

#include <string>

#include "client/views/curve_chart.h"
#include "forewarn/v1/checkpoint.pb.h"

// Inline SVG, coloured by the page's style sheet.
namespace forewarn::views {

// The learning curve, its forecast band and the target.
std::string CurveSvg(const CurveChart& chart);

// Each learner's bias and variance as a stacked bar.
std::string DecompositionSvg(const v1::Checkpoint& checkpoint);

// Each learner's place on the line from bias to final error.
std::string BiasLineSvg(const v1::Checkpoint& checkpoint);

}  // namespace forewarn::views
