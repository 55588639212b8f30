#include "client/cli/parser.h"

#include <CLI/CLI.hpp>
#include <set>

namespace forewarn::cli {
namespace {

// CLI11 gives some words a meaning of its own, unless they start with this character. It is put
// before such an operand for parsing, and removed afterwards.
constexpr char kEscape = ' ';

// Makes every operand drop its escape, and collects the options that take a value.
void PrepareOperands(CLI::App& command, std::set<std::string>& valued) {
  for (CLI::Option* option : command.get_options()) {
    if (!option->nonpositional()) {
      option->transform(
          [](const std::string& word) { return word.substr(word.starts_with(kEscape) ? 1 : 0); });
    } else if (option->get_items_expected_max() > 0) {
      for (const std::string& name : option->get_lnames()) valued.insert("--" + name);
      for (const std::string& name : option->get_snames()) valued.insert("-" + name);
    }
  }
  for (CLI::App* below : command.get_subcommands({})) PrepareOperands(*below, valued);
}

CLI::Option* AddByArity(CLI::App& command, const Option& option) {
  const auto take = [name = option.name, parse = option.parse](const std::string& word) {
    const absl::Status parsed = parse(word);
    if (!parsed.ok()) throw CLI::ValidationError(name, std::string{parsed.message()});
  };
  switch (option.arity) {
    case Option::Arity::kNone:
      return command.add_flag_callback(
          option.name, [take] { take(""); }, option.help);
    case Option::Arity::kOne:
      return command.add_option_function<std::string>(option.name, take, option.help);
    case Option::Arity::kMany:
      break;
  }
  const auto take_each = [take](const std::vector<std::string>& words) {
    for (const std::string& word : words) take(word);
  };
  CLI::Option* added =
      command.add_option_function<std::vector<std::string>>(option.name, take_each, option.help);
  // An option takes one value each time, or it would swallow the file's name after it.
  return added->nonpositional() ? added->allow_extra_args(false) : added;
}

}  // namespace

void AddOptions(CLI::App& command, const OptionList& list) {
  for (const Option& option : list.options()) {
    CLI::Option& added = *AddByArity(command, option);
    added.group(option.group)->required(option.required)->envname(option.environment_variable);
    if (option.arity != Option::Arity::kNone) added.type_name(option.value_name);
    if (option.comma_separated) added.delimiter(',');
    if (option.exact_count > 0) added.expected(option.exact_count);
    if (!option.choices.empty()) added.check(CLI::IsMember(option.choices));
    for (const std::string& other : option.excluded) added.excludes(other);
  }
}

void ParseVerbatim(CLI::App& program, const std::vector<std::string>& words) {
  std::set<std::string> valued;
  PrepareOperands(program, valued);
  std::vector<std::string> escaped;
  bool only_operands = false;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string before_equals = word->ends_with('=') ? word->substr(0, word->size() - 1) : "";
    if (only_operands || *word == "++" || word->starts_with('[') || word->starts_with(kEscape)) {
      escaped.push_back(kEscape + *word);
    } else if (*word == "--") {
      only_operands = true;
    } else if (valued.contains(before_equals)) {
      escaped.insert(escaped.end(), {before_equals, ""});
    } else {
      escaped.push_back(*word);
      if (valued.contains(*word) && word + 1 != words.end()) escaped.push_back(*++word);
    }
  }
  program.parse(std::vector<std::string>(escaped.rbegin(), escaped.rend()));
}

}  // namespace forewarn::cli
