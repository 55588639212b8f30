#include "client/cli/setting_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "client/files/parse/source.h"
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

void AddMerge(OptionList& list, const std::string& name, const std::string& help,
              v1::Settings* settings) {
  const auto add = [settings](const std::string& word) {
    const size_t equals = word.rfind('=');
    if (equals == std::string::npos) return Invalid("{} is not of the form A,B=C", Quoted(word));
    (*settings->mutable_merge()->mutable_labels())[word.substr(0, equals)] =
        Trim(word.substr(equals + 1));
    return CheckUtf8(word);
  };
  list.Add(name, add, help).ValueName("A,B=C").arity = Option::Arity::kMany;
}

void AddSetting(OptionList& list, const SettingKind& kind, v1::Settings* settings) {
  const google::protobuf::Reflection* reflection = v1::Settings::GetReflection();
  const FieldDescriptor* field = &kind.field();
  const std::string name = OptionName(kind);
  const std::string help(kind.help);
  if (field->message_type() == v1::LabelMerges::descriptor()) {
    AddMerge(list, name, help, settings);
    return;
  }
  if (field->message_type() == v1::FeatureNames::descriptor()) {
    const auto add = [=](const std::string& word) {
      dynamic_cast<v1::FeatureNames&>(*reflection->MutableMessage(settings, field))
          .add_features(word);
      return CheckUtf8(word);
    };
    list.Add(name, add, help).ValueName("A,B").arity = Option::Arity::kMany;
    return;
  }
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
  std::string options;
  for (const std::string& value : SettingValues(settings, kind)) {
    if (kind.field().type() != FieldDescriptor::TYPE_BOOL) {
      options += fmt::format(" {} {}", OptionName(kind), ShellWord(value));
    } else if (value == "true") {
      options += " " + OptionName(kind);
    }
  }
  return options;
}

}  // namespace

void AddSettings(OptionList& list, v1::Settings& settings) {
  list.StartGroup("Settings");
  for (const SettingKind& kind : SettingKinds()) {
    if (kind.name != "ignore") AddSetting(list, kind, &settings);
  }
}

void AddIgnoreSetting(OptionList& list, v1::Settings& settings) {
  AddSetting(list, *FindSetting("ignore").value(), &settings);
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
