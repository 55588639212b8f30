#pragma once

#include <string>
#include <vector>

#include "client/simulator/image.h"

namespace forewarn {

// The first features describe the whole image. The rest describe three of its objects: the largest,
// the one of highest contrast and the most central.
inline constexpr int kImageFeatureCount = 17;
inline constexpr int kAllFeatureCount = 74;

// Each name starts with its family and an underscore.
std::vector<std::string> FeatureNames();

// The values are in the order of the names, and rounded to three decimals.
std::vector<double> MeasureFeatures(const Image& image);

}  // namespace forewarn
