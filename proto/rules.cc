#include "proto/rules.h"

#include <google/protobuf/stubs/common.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "common/steering.h"
#include "proto/limits.h"

namespace forewarn {
namespace {

bool IsUtf8(std::string_view text) {
  return google::protobuf::internal::IsStructurallyValidUTF8(text.data(),
                                                             static_cast<int>(text.size()));
}

bool IsText(std::string_view text) { return text.size() <= kMaxTextBytes && IsUtf8(text); }

bool IsBlank(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isspace); }

absl::Status CheckTime(const google::protobuf::Timestamp& time) {
  using google::protobuf::util::TimeUtil;
  if (time.seconds() < TimeUtil::kTimestampMinSeconds ||
      time.seconds() > TimeUtil::kTimestampMaxSeconds || time.nanos() < 0 ||
      time.nanos() > 999'999'999) {
    return Invalid("the time is not between the years 1 and 9999");
  }
  return absl::OkStatus();
}

}  // namespace

std::string Quoted(std::string_view text) {
  constexpr size_t kShownBytes = 80;
  const bool utf8 = IsUtf8(text);
  std::string_view shown = text.substr(0, kShownBytes);
  while (utf8 && !IsUtf8(shown)) shown.remove_suffix(1);
  const absl::string_view bytes(shown.data(), shown.size());
  return fmt::format(
      "\"{}{}\"", utf8 ? EscapeSteering(absl::Utf8SafeCHexEscape(bytes)) : absl::CHexEscape(bytes),
      shown.size() < text.size() ? "..." : "");
}

absl::Status CheckText(std::string_view what, std::string_view text) {
  if (text.size() > kMaxTextBytes) {
    return Invalid("{} has {} bytes; the limit is {}", what, text.size(), kMaxTextBytes);
  }
  if (!IsUtf8(text)) return Invalid("{} is not valid UTF-8: {}", what, Quoted(text));
  return absl::OkStatus();
}

absl::Status CheckName(std::string_view what, std::string_view name) {
  if (IsBlank(name)) return Invalid("{} is empty", what);
  if (name.size() > kMaxNameBytes) {
    return Invalid("{} has {} bytes; the limit is {}", what, name.size(), kMaxNameBytes);
  }
  if (std::ranges::any_of(name, absl::ascii_iscntrl) || name.front() == ' ' || name.back() == ' ') {
    return Invalid("{} has a control character or a space at one end: {}", what, Quoted(name));
  }
  return CheckText(what, name);
}

absl::Status CheckNewName(std::string_view what, std::string_view name) {
  FOREWARN_RETURN_IF_ERROR(CheckName(what, name));
  if (EscapeSteering(name) == name) return absl::OkStatus();
  return Invalid("{} has a control character or a direction mark: {}", what, Quoted(name));
}

absl::Status CheckFeatures(std::span<const v1::Feature> features) {
  if (features.empty()) return Invalid("a station needs at least one feature");
  if (features.size() > kMaxFeatures) {
    return Invalid("there are {} features; the limit is {}", features.size(), kMaxFeatures);
  }
  std::unordered_set<std::string_view> names;
  for (const v1::Feature& feature : features) {
    if (IsBlank(feature.name())) return Invalid("feature {} has no name", names.size() + 1);
    FOREWARN_RETURN_IF_ERROR(CheckText("a feature's name", feature.name()));
    if (!names.insert(feature.name()).second) {
      return Invalid("two features are named {}", Quoted(feature.name()));
    }
    if (feature.type() != v1::FEATURE_TYPE_NUMERIC && feature.type() != v1::FEATURE_TYPE_NOMINAL) {
      return Invalid("feature {} must be numeric or nominal", Quoted(feature.name()));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckColumnMapping(const v1::ColumnMapping& mapping) {
  if (mapping.ByteSizeLong() > kMaxMappingBytes) {
    return Invalid("the column mapping has {} bytes; the limit is {}", mapping.ByteSizeLong(),
                   kMaxMappingBytes);
  }
  return absl::OkStatus();
}

Columns Columns::Of(std::span<const v1::Feature> features) {
  Columns columns;
  for (const v1::Feature& feature : features) {
    (feature.type() == v1::FEATURE_TYPE_NUMERIC ? columns.numeric : columns.nominal)
        .push_back(feature.name());
  }
  return columns;
}

absl::Status CheckValues(const Columns& columns, const v1::Sample& sample) {
  if (sample.numbers_size() != std::ssize(columns.numeric) ||
      sample.categories_size() != std::ssize(columns.nominal)) {
    return Invalid("it has {} numeric and {} nominal values, where {} and {} are expected",
                   sample.numbers_size(), sample.categories_size(), columns.numeric.size(),
                   columns.nominal.size());
  }
  const double* numbers = sample.numbers().data();
  for (size_t i = 0; i < columns.numeric.size(); ++i) {
    if (std::isinf(numbers[i])) {
      return Invalid("{} is infinite; a missing value is NaN", Quoted(columns.numeric[i]));
    }
  }
  for (int i = 0; i < sample.categories_size(); ++i) {
    if (!IsText(sample.categories(i))) {
      return CheckText(Quoted(columns.nominal[i]), sample.categories(i));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckSample(const Columns& columns, const v1::Sample& sample) {
  if (sample.id().empty()) return Invalid("it has no ID");
  if (IsBlank(sample.label())) return Invalid("it has no label");
  if (!v1::Origin_IsValid(sample.origin())) return Invalid("its origin is unknown");
  FOREWARN_RETURN_IF_ERROR(CheckValues(columns, sample));
  FOREWARN_RETURN_IF_ERROR(CheckText("the ID", sample.id()));
  FOREWARN_RETURN_IF_ERROR(CheckText("the label", sample.label()));
  FOREWARN_RETURN_IF_ERROR(CheckText("the part", sample.part()));
  FOREWARN_RETURN_IF_ERROR(CheckText("the operator", sample.operator_()));
  FOREWARN_RETURN_IF_ERROR(CheckText("the lot", sample.lot()));
  return CheckTime(sample.time());
}

}  // namespace forewarn
