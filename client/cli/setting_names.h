#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "forewarn/v1/station.pb.h"

namespace forewarn::cli {

// Turns the words that were typed for --ignore, --confirm and --merge into features and labels, as
// the station or a file spells them. A word is cut at its commas unless it is itself a name. Fails
// on a name that neither has.
absl::Status SpellSettings(const v1::Station& station, std::span<const v1::Feature> file_features,
                           std::vector<std::string> file_labels, v1::Settings& settings);

// A feature that a station has cannot be left out of its samples, but it can be hidden from the
// learners. This moves such names from a file's --ignore to the setting.
void IgnoreFeaturesBySetting(const v1::Station& station, std::vector<std::string>& ignored_columns,
                             v1::Settings& settings);

}  // namespace forewarn::cli
