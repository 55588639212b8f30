#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/options.h"
#include "forewarn/v1/settings.pb.h"
#include "proto/settings.h"

// The settings on the command line. All of this follows from the table in proto/settings.h and the
// fields' types, so a new setting needs no change here.
namespace forewarn::cli {

// One option for each setting, in a group of their own. Lists hold the words as they were typed,
// until SpellSettings has seen them.
void AddSettings(OptionList& list, v1::Settings& settings);

// The setting --ignore is apart, because a command that reads a file has that option for columns.
void AddIgnoreSetting(OptionList& list, v1::Settings& settings);

// The option --seed alone, for a command that has no station.
void AddSeed(OptionList& list, const OptionList::Setter<int64_t>& set);

// The setting of this name, with hyphens or underscores. Fails by listing the settings.
absl::StatusOr<const SettingKind*> FindSetting(const std::string& name);

// The options that give another station the same settings, each after a space.
std::string SettingsAsOptions(const v1::Settings& settings);

}  // namespace forewarn::cli
