#pragma once

#include <string>
#include <vector>

#include "client/simulator/image.h"

namespace forewarn {

// The first features describe the whole image. The rest describe three of its objects: the largest,
// the starkest and the most central.
inline constexpr int kImageFeatureCount = 17;
inline constexpr int kAllFeatureCount = 74;

// Each starts with its family and an underscore.
std::vector<std::string> FeatureNames();

// In the order of the names, to three decimals.
std::vector<double> MeasureFeatures(const Image& image);

}  // namespace forewarn
