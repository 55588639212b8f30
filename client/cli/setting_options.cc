#include "client/cli/setting_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/shell_word.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

using google::protobuf::FieldDescriptor;

std::string Hyphenated(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '_', '-');
  return text;
}

std::string OptionName(const SettingKind& kind) { return "--" + Hyphenated(kind.name); }

// Every run of the program declares every option, so no test passes with such a setting.
[[noreturn]] void AbortOnType(const FieldDescriptor& field) {
  fmt::print(stderr, "the setting {} has a type that no option can give\n", field.name());
  std::abort();
}

void AddSetting(OptionList& list, const SettingKind& kind, v1::Settings* settings) {
  const google::protobuf::Reflection* reflection = v1::Settings::GetReflection();
  const FieldDescriptor* field = &kind.field();
  const std::string name = OptionName(kind);
  const std::string help(kind.help);
  if (field->is_repeated()) AbortOnType(*field);
  switch (field->type()) {
    case FieldDescriptor::TYPE_DOUBLE:
      list.AddRate(
          name, [=](double rate) { reflection->SetDouble(settings, field, rate); }, help);
      return;
    case FieldDescriptor::TYPE_INT32:
      list.AddCount(
          name, [=](int64_t count) { reflection->SetInt32(settings, field, count); }, help);
      return;
    case FieldDescriptor::TYPE_UINT32:
      list.AddCount(
          name, [=](int64_t count) { reflection->SetUInt32(settings, field, count); }, help, 0,
          UINT32_MAX);
      return;
    case FieldDescriptor::TYPE_STRING:
      list.AddText(
              name, [=](const std::string& text) { reflection->SetString(settings, field, text); },
              help)
          .ValueName("NAME");
      return;
    case FieldDescriptor::TYPE_BOOL:
      list.AddFlag(
          name, [=] { reflection->SetBool(settings, field, true); }, help);
      return;
    default:
      AbortOnType(*field);
  }
}

std::string SettingAsOption(const SettingKind& kind, const v1::Settings& settings) {
  const google::protobuf::Reflection& reflection = *v1::Settings::GetReflection();
  const FieldDescriptor* field = &kind.field();
  if (!reflection.HasField(settings, field)) return "";
  const std::string option = " " + OptionName(kind);
  switch (field->type()) {
    case FieldDescriptor::TYPE_DOUBLE:
      return fmt::format("{} {}", option, reflection.GetDouble(settings, field));
    case FieldDescriptor::TYPE_INT32:
      return fmt::format("{} {}", option, reflection.GetInt32(settings, field));
    case FieldDescriptor::TYPE_UINT32:
      return fmt::format("{} {}", option, reflection.GetUInt32(settings, field));
    case FieldDescriptor::TYPE_STRING:
      return fmt::format("{} {}", option, ShellWord(reflection.GetString(settings, field)));
    case FieldDescriptor::TYPE_BOOL:
      return reflection.GetBool(settings, field) ? option : "";
    default:
      AbortOnType(*field);
  }
}

}  // namespace

void AddSettings(OptionList& list, v1::Settings& settings) {
  list.StartGroup("Settings");
  for (const SettingKind& kind : SettingKinds()) AddSetting(list, kind, &settings);
}

void AddSeed(OptionList& list, const OptionList::Setter<int64_t>& set) {
  const SettingKind& seed = *FindSetting("seed").value();
  list.AddCount(OptionName(seed), set, std::string(seed.help), 0, UINT32_MAX);
}

absl::StatusOr<const SettingKind*> FindSetting(const std::string& name) {
  std::vector<std::string> names;
  for (const SettingKind& kind : SettingKinds()) {
    if (names.emplace_back(Hyphenated(kind.name)) == Hyphenated(name)) return &kind;
  }
  return Invalid("there is no setting {}; choose from {}", Quoted(name), fmt::join(names, ", "));
}

std::string SettingsAsOptions(const v1::Settings& settings) {
  std::string options;
  for (const SettingKind& kind : SettingKinds()) options += SettingAsOption(kind, settings);
  return options;
}

}  // namespace forewarn::cli
