#pragma once

#include <string>

#include "client/views/curve_chart.h"
#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/settings.pb.h"

// The report's charts, as HTML. Each is empty if there is nothing to draw.
namespace forewarn::views {

// The learning curve, its forecast band and the target.
std::string CurveHtml(const CurveChart& chart);

// Escapes against overkill at every threshold, with the limits and the recommended point.
std::string TradeOffHtml(const v1::Diagnosis& diagnosis, const v1::Settings& settings);

// The error in each period after training on the samples before it, with the change marked.
std::string ForwardErrorsHtml(const v1::Checkpoint& checkpoint);

// Each learner's bias and variance as a stacked bar.
std::string DecompositionHtml(const v1::Checkpoint& checkpoint);

// Each learner's place on the line from bias to final error.
std::string BiasLineHtml(const v1::Checkpoint& checkpoint);

}  // namespace forewarn::views
