#include "proto/settings.h"

#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "google/protobuf/text_format.h"
#include "google/protobuf/util/message_differencer.h"
#include "proto/limits.h"
#include "proto/rules.h"

namespace forewarn {
namespace {

using google::protobuf::FieldDescriptor;

constexpr int kDefaultPlannedSamples = 5000;

absl::Status CheckWord(std::string_view what, const std::string& text) {
  if (std::ranges::all_of(text, absl::ascii_isspace)) return Invalid("{} is empty", what);
  return CheckText(what, text);
}

absl::Status CheckPlan(const v1::Settings& settings) {
  if (settings.planned_samples() >= kCheckpointStep && settings.planned_samples() <= kMaxSamples) {
    return absl::OkStatus();
  }
  return Invalid("planned_samples is {}; it must be from {} to {}", settings.planned_samples(),
                 kCheckpointStep, kMaxSamples);
}

absl::Status NeedsGoodLabel(const v1::Settings& settings) {
  if (settings.has_good_label()) return absl::OkStatus();
  return Invalid("max_escape and max_overkill need good_label, the label of parts that pass");
}

absl::Status CheckMerges(const v1::Settings& settings) {
  if (settings.merge().labels_size() > kMaxLabels) {
    return Invalid("{} labels are merged; the limit is {}", settings.merge().labels_size(),
                   kMaxLabels);
  }
  for (const auto& [label, merged] : settings.merge().labels()) {
    FOREWARN_RETURN_IF_ERROR(CheckWord("a merged label", label));
    FOREWARN_RETURN_IF_ERROR(CheckWord("a merged label", merged));
    const std::string& last = MergedLabel(settings, label);
    if (const auto next = settings.merge().labels().find(last);
        next != settings.merge().labels().end() && next->second != last) {
      return Invalid("the merges of {} go round in a circle; clear them first", Quoted(label));
    }
  }
  const std::string& good = MergedLabel(settings, settings.good_label());
  if (good == settings.good_label()) return absl::OkStatus();
  return Invalid("the good label {} is merged into {}; make that the good label",
                 Quoted(settings.good_label()), Quoted(good));
}

constexpr auto kSettings = std::to_array<SettingKind>({
    {.name = "target_error", .help = "The final error that is good enough, as 0.05 or 5%"},
    {.name = "planned_samples",
     .help = "How many samples will be labelled in all (default: 5000)",
     .check = CheckPlan},
    {.name = "good_label",
     .help = "The label of parts that should pass; all others are defects",
     .changes_measurements = true},
    {.name = "max_escape",
     .help = "The share of defective parts that may pass",
     .check = NeedsGoodLabel},
    {.name = "max_overkill",
     .help = "The share of good parts that may be rejected",
     .check = NeedsGoodLabel},
    {.name = "ignore",
     .help = "Features to hide from the learners; their values stay stored",
     .changes_measurements = true},
    {.name = "merge",
     .help = "Count the labels A and B as C; the stored labels stay",
     .changes_measurements = true,
     .check = CheckMerges},
    {.name = "confirm",
     .help = "Features that are known before inspection, though they give the label away"},
    {.name = "distinct_parts",
     .help = "The samples are different parts, though they look like altered copies"},
    {.name = "rbf_svm", .help = "Measure the slower rbf_svm too", .changes_measurements = true},
    {.name = "seed",
     .help = "Seeds everything that is random (default: 0)",
     .changes_measurements = true},
});

absl::Status CheckByType(const v1::Settings& settings, const FieldDescriptor& field) {
  const google::protobuf::Reflection& reflection = *v1::Settings::GetReflection();
  if (field.type() == FieldDescriptor::TYPE_DOUBLE) {
    const double rate = reflection.GetDouble(settings, &field);
    if (rate > 0 && rate < 1) return absl::OkStatus();
    return Invalid("{} is {}; it must be above 0 and below 1, as 0.05 for 5%", field.name(), rate);
  }
  if (field.type() != FieldDescriptor::TYPE_STRING) return absl::OkStatus();
  return CheckWord(field.name(), reflection.GetString(settings, &field));
}

void SortDistinct(v1::FeatureNames& names) {
  const std::set<std::string> distinct(names.features().begin(), names.features().end());
  names.mutable_features()->Assign(distinct.begin(), distinct.end());
}

}  // namespace

const FieldDescriptor& SettingKind::field() const {
  return *v1::Settings::descriptor()->FindFieldByName(std::string(name));
}

std::span<const SettingKind> SettingKinds() { return kSettings; }

absl::Status CheckSettings(const v1::Settings& settings) {
  if (settings.ByteSizeLong() > kMaxSettingsBytes) {
    return Invalid("the settings have {} bytes; the limit is {}", settings.ByteSizeLong(),
                   kMaxSettingsBytes);
  }
  for (const SettingKind& kind : kSettings) {
    if (!v1::Settings::GetReflection()->HasField(settings, &kind.field())) continue;
    FOREWARN_RETURN_IF_ERROR(CheckByType(settings, kind.field()));
    if (kind.check != nullptr) FOREWARN_RETURN_IF_ERROR(kind.check(settings));
  }
  return absl::OkStatus();
}

absl::Status CheckNamedFeatures(const v1::Settings& settings,
                                std::span<const v1::Feature> features) {
  std::set<std::string_view> names;
  for (const v1::Feature& feature : features) names.insert(feature.name());
  for (const auto* named : {&settings.ignore(), &settings.confirm()}) {
    for (const std::string& name : named->features()) {
      if (!names.contains(name)) return Invalid("there is no feature {}", Quoted(name));
    }
  }
  for (const std::string& name : settings.ignore().features()) names.erase(name);
  return names.empty() ? Invalid("every feature would be ignored") : absl::OkStatus();
}

bool MeasuresAlike(const v1::Settings& first, const v1::Settings& second) {
  google::protobuf::util::MessageDifferencer differencer;
  // A setting that is not set then equals its default.
  differencer.set_message_field_comparison(google::protobuf::util::MessageDifferencer::EQUIVALENT);
  for (const SettingKind& kind : kSettings) {
    if (!kind.changes_measurements) differencer.IgnoreField(&kind.field());
  }
  return differencer.Compare(first, second);
}

std::vector<std::string> SettingValues(const v1::Settings& settings, const SettingKind& kind) {
  const google::protobuf::Reflection& reflection = *v1::Settings::GetReflection();
  const FieldDescriptor& field = kind.field();
  if (!reflection.HasField(settings, &field)) return {};
  std::vector<std::string> values;
  if (field.message_type() == v1::LabelMerges::descriptor()) {
    for (const auto& [label, merged] : settings.merge().labels())
      values.push_back(absl::StrCat(label, "=", merged));
    std::ranges::sort(values);
  } else if (field.message_type() == v1::FeatureNames::descriptor()) {
    const auto& names =
        dynamic_cast<const v1::FeatureNames&>(reflection.GetMessage(settings, &field));
    values.assign(names.features().begin(), names.features().end());
  } else if (field.type() == FieldDescriptor::TYPE_STRING) {
    values.push_back(reflection.GetString(settings, &field));
  } else {
    google::protobuf::TextFormat::PrintFieldValueToString(settings, &field, -1,
                                                          &values.emplace_back());
  }
  return values;
}

void MergeSettings(const v1::Settings& changes, v1::Settings& settings) {
  settings.MergeFrom(changes);
  settings.DiscardUnknownFields();
  if (settings.has_ignore()) SortDistinct(*settings.mutable_ignore());
  if (settings.has_confirm()) SortDistinct(*settings.mutable_confirm());
}

const std::string& MergedLabel(const v1::Settings& settings, const std::string& label) {
  const std::string* merged = &label;
  for (int step = 0; step < settings.merge().labels_size(); ++step) {
    const auto next = settings.merge().labels().find(*merged);
    if (next == settings.merge().labels().end()) break;
    merged = &next->second;
  }
  return *merged;
}

int PlannedSamples(const v1::Settings& settings) {
  return settings.has_planned_samples() ? settings.planned_samples() : kDefaultPlannedSamples;
}

bool HasRateLimits(const v1::Settings& settings) {
  return settings.has_max_escape() || settings.has_max_overkill();
}

bool HasGoal(const v1::Settings& settings) {
  return settings.has_target_error() || HasRateLimits(settings);
}

}  // namespace forewarn
