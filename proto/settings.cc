#include "proto/settings.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/ascii.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "google/protobuf/text_format.h"
#include "proto/limits.h"
#include "proto/rules.h"

namespace forewarn {
namespace {

using google::protobuf::FieldDescriptor;

constexpr int kDefaultPlannedSamples = 5000;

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
  const std::string text = reflection.GetString(settings, &field);
  if (std::ranges::all_of(text, absl::ascii_isspace)) return Invalid("{} is empty", field.name());
  return CheckText(field.name(), text);
}

// A setting that is not set gives its default.
std::string ValueText(const v1::Settings& settings, const SettingKind& kind) {
  std::string text;
  google::protobuf::TextFormat::PrintFieldValueToString(settings, &kind.field(), -1, &text);
  return text;
}

}  // namespace

const FieldDescriptor& SettingKind::field() const {
  return *v1::Settings::descriptor()->FindFieldByName(std::string(name));
}

std::span<const SettingKind> SettingKinds() { return kSettings; }

absl::Status CheckSettings(const v1::Settings& settings) {
  for (const SettingKind& kind : kSettings) {
    if (!v1::Settings::GetReflection()->HasField(settings, &kind.field())) continue;
    FOREWARN_RETURN_IF_ERROR(CheckByType(settings, kind.field()));
    if (kind.check != nullptr) FOREWARN_RETURN_IF_ERROR(kind.check(settings));
  }
  return absl::OkStatus();
}

bool MeasuresAlike(const v1::Settings& first, const v1::Settings& second) {
  return std::ranges::all_of(kSettings, [&](const SettingKind& kind) {
    return !kind.changes_measurements || ValueText(first, kind) == ValueText(second, kind);
  });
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
