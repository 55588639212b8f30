#include "client/cli/setting_names.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_split.h"
#include "client/cli/input.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"
#include "proto/wording.h"

namespace forewarn::cli {
namespace {

absl::StatusOr<std::vector<std::string>> NamesInWord(const std::string& word,
                                                     const std::vector<std::string>& known,
                                                     std::string_view kind) {
  if (const std::string* whole = FindLabel(known, word)) return std::vector{*whole};
  std::vector<std::string> names = absl::StrSplit(word, ',');
  for (std::string& name : names) {
    const std::string* found = FindLabel(known, name);
    if (found == nullptr) {
      return Invalid("there is no {0} {1}; the {0}s are {2}", kind, Quoted(name), Abridged(known));
    }
    name = *found;
  }
  return names;
}

absl::Status SpellFeatures(const std::vector<std::string>& known, v1::FeatureNames& typed) {
  for (const std::string& word : std::exchange(*typed.mutable_features(), {})) {
    FOREWARN_ASSIGN_OR_RETURN(const auto names, NamesInWord(word, known, "feature"));
    typed.mutable_features()->Add(names.begin(), names.end());
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SpellSettings(const v1::Station& station, std::span<const v1::Feature> file_features,
                           std::vector<std::string> file_labels, v1::Settings& settings) {
  std::vector<std::string> features;
  const auto add = [](const std::string& name, std::vector<std::string>& names) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  };
  for (const v1::Feature& feature : station.features()) add(feature.name(), features);
  for (const v1::Feature& feature : file_features) add(feature.name(), features);
  if (settings.has_ignore())
    FOREWARN_RETURN_IF_ERROR(SpellFeatures(features, *settings.mutable_ignore()));
  if (settings.has_confirm())
    FOREWARN_RETURN_IF_ERROR(SpellFeatures(features, *settings.mutable_confirm()));
  if (!settings.has_merge()) return absl::OkStatus();

  std::vector<std::string> labels = std::move(file_labels);
  for (const std::string& label : station.labels()) add(label, labels);
  for (const auto& merge : station.settings().merge().labels()) add(merge.second, labels);
  auto& merges = *settings.mutable_merge()->mutable_labels();
  for (const auto& [word, typed] : std::exchange(merges, {})) {
    FOREWARN_ASSIGN_OR_RETURN(const auto names, NamesInWord(word, labels, "label"));
    const std::string* merged = FindLabel(labels, typed);
    for (const std::string& name : names) {
      merges[name] = merged != nullptr ? *merged : typed;
    }
  }
  return absl::OkStatus();
}

void IgnoreFeaturesBySetting(const v1::Station& station, std::vector<std::string>& ignored_columns,
                             v1::Settings& settings) {
  std::vector<std::string> features;
  for (const v1::Feature& feature : station.features()) features.push_back(feature.name());
  std::erase_if(ignored_columns, [&](const std::string& word) {
    const bool names_features = NamesInWord(word, features, "feature").ok();
    if (names_features) settings.mutable_ignore()->add_features(word);
    return names_features;
  });
}

}  // namespace forewarn::cli
