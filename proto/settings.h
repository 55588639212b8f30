#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "forewarn/v1/sample.pb.h"
#include "forewarn/v1/settings.pb.h"

// What each field of v1::Settings means to the server and to the command line.
namespace forewarn {

struct SettingKind {
  // The field's name. Its command-line option has hyphens in place of the underscores.
  std::string_view name;
  // The option's line in --help.
  std::string_view help;
  // Whether a new value means training again, and not only a new forecast.
  bool changes_measurements = false;
  // Further limits on a value that is set. Every double is a rate above 0 and below 1, and every
  // text is short and not blank.
  absl::Status (*check)(const v1::Settings&) = nullptr;

  const google::protobuf::FieldDescriptor& field() const;
};

// One entry for each field.
std::span<const SettingKind> SettingKinds();

// Fails with INVALID_ARGUMENT, naming the setting.
absl::Status CheckSettings(const v1::Settings& settings);

// Whether the features that the settings name are among these, and one is left to learn from.
absl::Status CheckNamedFeatures(const v1::Settings& settings,
                                std::span<const v1::Feature> features);

// Whether a measurement made under one of the settings also holds under the other.
bool MeasuresAlike(const v1::Settings& first, const v1::Settings& second);

// A setting as text: nothing if it is not set, and an entry for each element of a list.
std::vector<std::string> SettingValues(const v1::Settings& settings, const SettingKind& kind);

// Takes over whatever `changes` sets. Lists are added to, and kept sorted.
void MergeSettings(const v1::Settings& changes, v1::Settings& settings);

// The label that a stored one counts as. The result refers to one of the arguments.
const std::string& MergedLabel(const v1::Settings& settings, const std::string& label);

// The planned samples, or their default.
int PlannedSamples(const v1::Settings& settings);

// Whether escapes or overkill are limited.
bool HasRateLimits(const v1::Settings& settings);

// Whether the user has said what is good enough, by a target error or by rate limits.
bool HasGoal(const v1::Settings& settings);

}  // namespace forewarn
