#pragma once

#include <span>
#include <string_view>

#include "absl/status/status.h"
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

// Whether a measurement made under one of the settings also holds under the other.
bool MeasuresAlike(const v1::Settings& first, const v1::Settings& second);

// The planned samples, or their default.
int PlannedSamples(const v1::Settings& settings);

// Whether escapes or overkill are limited.
bool HasRateLimits(const v1::Settings& settings);

// Whether the user has said what is good enough, by a target error or by rate limits.
bool HasGoal(const v1::Settings& settings);

}  // namespace forewarn
