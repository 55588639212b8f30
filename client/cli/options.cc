#include "client/cli/options.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <set>

#include "client/files/parse/source.h"
#include "client/files/parse/text.h"
#include "client/files/parse/values.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

const CLI::Validator& Utf8() {
  static const CLI::Validator validator(
      [](const std::string& text) { return std::string{CheckText("it", text).message()}; }, "");
  return validator;
}

double ParseRate(const std::string& name, const std::string& typed) {
  std::string text(Trim(typed));
  const bool percent = text.ends_with('%');
  // Shifting the exponent gives 0.7% the very bits of 0.007, as dividing would not.
  if (percent) text = std::string(Trim(text.substr(0, text.size() - 1))) + "e-2";
  const files::Readings readings = files::ReadNumber(text);
  const double rate = readings.point.value_or(readings.comma.value_or(NAN));
  if (rate >= 0 && rate <= 1) return rate;
  throw CLI::ValidationError(name, Quoted(typed) + " is not a rate; write it as 0.05 or 5%");
}

char ParseDelimiter(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() == 1 && std::string_view("\"\r\n").find(text[0]) == std::string_view::npos &&
      static_cast<unsigned char>(text[0]) < 0x80) {
    return text[0];
  }
  throw CLI::ValidationError("--delimiter", "give one character, \"tab\" or \"space\"");
}

void AddColumnOptions(CLI::App& command, ReadOptions& reading) {
  const auto columns = [](CLI::Option* option, const std::string& type = "COL") {
    option->type_name(type)->group("Columns, by name or by number from 1");
  };
  columns(AddTexts(command, "--label", reading.label,
                   "The label, or one-hot columns such as 28-34 (default: the last)"));
  columns(AddText(command, "--id", reading.id, "The sample's ID (default: derived from the row)"));
  columns(
      AddText(command, "--part", reading.part, "The part, when several rows show the same one"));
  columns(AddText(command, "--operator", reading.operator_name, "Who gave the label"));
  columns(AddText(command, "--lot", reading.lot, "The production lot"));
  columns(AddTexts(command, "--ignore", reading.ignore, "Columns to leave out"), "A,B");
  columns(AddTexts(command, "--numeric", reading.numeric, "Columns to learn from as numbers"),
          "A,B");
  columns(AddTexts(command, "--nominal", reading.nominal, "Columns to learn from as categories"),
          "A,B");
}

// Put before an operand, it hides that from CLI11's own syntax.
constexpr char kShield = ' ';

// Makes every operand drop its shield, and collects the options that take a value.
void PrepareOperands(CLI::App& command, std::set<std::string>& valued) {
  for (CLI::Option* option : command.get_options()) {
    if (!option->nonpositional()) {
      option->transform(
          [](const std::string& word) { return word.substr(word.starts_with(kShield) ? 1 : 0); });
    } else if (option->get_items_expected_max() > 0) {
      for (const std::string& name : option->get_lnames()) valued.insert("--" + name);
      for (const std::string& name : option->get_snames()) valued.insert("-" + name);
    }
  }
  for (CLI::App* below : command.get_subcommands({})) PrepareOperands(*below, valued);
}

}  // namespace

void ParseVerbatim(CLI::App& program, const std::vector<std::string>& words) {
  std::set<std::string> valued;
  PrepareOperands(program, valued);
  std::vector<std::string> shielded;
  bool only_operands = false;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string before_equals = word->ends_with('=') ? word->substr(0, word->size() - 1) : "";
    if (only_operands || *word == "++" || word->starts_with('[') || word->starts_with(kShield)) {
      shielded.push_back(kShield + *word);
    } else if (*word == "--") {
      only_operands = true;
    } else if (valued.contains(before_equals)) {
      shielded.insert(shielded.end(), {before_equals, ""});
    } else {
      shielded.push_back(*word);
      if (valued.contains(*word) && word + 1 != words.end()) shielded.push_back(*++word);
    }
  }
  program.parse(std::vector<std::string>(shielded.rbegin(), shielded.rend()));
}

CLI::Option* AddRate(CLI::App& command, const std::string& name, std::function<void(double)> set,
                     const std::string& help) {
  const auto parse = [name, set = std::move(set)](const std::string& text) {
    set(ParseRate(name, text));
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("RATE");
}

CLI::Option* AddCount(CLI::App& command, const std::string& name, std::function<void(int64_t)> set,
                      const std::string& help, int64_t least, int64_t most) {
  const auto parse = [=, set = std::move(set)](const std::string& text) {
    const files::Readings readings = files::ReadNumber(Trim(text));
    // A count has no decimals, so in 5.000 as in 5,000 the mark groups thousands.
    const double count = std::max(readings.point.value_or(-1), readings.comma.value_or(-1));
    if (count < least || count > most || count != std::floor(count)) {
      throw CLI::ValidationError(
          name, fmt::format("{} is not a whole number from {} to {}", Quoted(text), least, most));
    }
    set(static_cast<int64_t>(count));
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("N");
}

CLI::Option* AddText(CLI::App& command, const std::string& name, std::string& text,
                     const std::string& help) {
  return command.add_option(name, text, help)->check(Utf8())->type_name("");
}

CLI::Option* AddTexts(CLI::App& command, const std::string& name, std::vector<std::string>& texts,
                      const std::string& help) {
  CLI::Option* option = command.add_option(name, texts, help)->type_name("");
  option->check(CLI::Validator(
      [](const std::string& text) { return CheckUtf8(text).ok() ? "" : "it is not UTF-8"; }, ""));
  // An option takes one value each time, or it would swallow the file's name after it.
  return option->nonpositional() ? option->allow_extra_args(false) : option;
}

void AddServerOptions(CLI::App& program, Arguments& arguments) {
  program
      .add_option("--server", arguments.server,
                  fmt::format("The server's address (default: {})", kDefaultAddress))
      ->envname("FOREWARN_SERVER")
      ->type_name("HOST:PORT");
  program
      .add_option("--certificate", arguments.certificate_file,
                  "The server's certificate, or its authority's")
      ->envname("FOREWARN_CERTIFICATE")
      ->type_name("FILE");
  program
      .add_option("--token-file", arguments.token_file,
                  "A file that holds the token; FOREWARN_TOKEN may hold it instead")
      ->envname("FOREWARN_TOKEN_FILE")
      ->type_name("FILE");
  AddCount(program, "--timeout", Into(arguments.timeout_seconds),
           "How long to wait for each answer (default: 10, or 300 for changes)")
      ->type_name("SECONDS");
}

void AddSeedOption(CLI::App& command, v1::Settings& settings) {
  AddCount(
      command, "--seed", [&settings](int64_t seed) { settings.set_seed(seed); },
      "Seeds everything that is random (default: 0)", 0, UINT32_MAX);
}

void AddSettingsOptions(CLI::App& command, v1::Settings& settings) {
  const std::string group = command.option_defaults()->get_group();
  command.option_defaults()->group("Settings");
  AddRate(command, "--target-error", std::bind_front(&v1::Settings::set_target_error, &settings),
          "The final error that is good enough, as 0.05 or 5%");
  AddCount(command, "--planned-samples",
           std::bind_front(&v1::Settings::set_planned_samples, &settings),
           "How many samples will be labelled in all (default: 5000)");
  command
      .add_option_function<std::string>(
          "--good-label", [&settings](const std::string& label) { settings.set_good_label(label); },
          "The label of parts that should pass; all others are defects")
      ->check(Utf8())
      ->type_name("NAME");
  AddRate(command, "--max-escape", std::bind_front(&v1::Settings::set_max_escape, &settings),
          "The share of defective parts that may pass");
  AddRate(command, "--max-overkill", std::bind_front(&v1::Settings::set_max_overkill, &settings),
          "The share of good parts that may be rejected");
  command.add_flag_callback(
      "--rbf-svm", [&settings] { settings.set_rbf_svm(true); }, "Measure the slower rbf_svm too");
  AddSeedOption(command, settings);
  command.option_defaults()->group(group);
}

void AddReadingOptions(CLI::App& command, ReadOptions& reading) {
  AddColumnOptions(command, reading);
  const std::string group = command.option_defaults()->get_group();
  command.option_defaults()->group("File format, where the file leaves doubt");
  command.add_option("--encoding", reading.encoding, "Such as windows-1252 (default: UTF-8)")
      ->type_name("NAME");
  command
      .add_option_function<std::string>(
          "--delimiter",
          [&reading](const std::string& text) { reading.delimiter = ParseDelimiter(text); },
          "What separates the cells: a character, tab or space")
      ->type_name("CHAR");
  command
      .add_option_function<std::string>(
          "--decimal",
          [&reading](const std::string& text) {
            reading.decimal_mark = text == "comma" ? ',' : '.';
          },
          "The decimal mark")
      ->check(CLI::IsMember({"point", "comma"}))
      ->type_name("");
  command.add_flag_callback(
      "--header", [&reading] { reading.header = true; }, "The first row names the columns");
  command.add_flag_callback(
      "--no-header", [&reading] { reading.header = false; }, "The first row is a sample");
  AddTexts(command, "--missing", reading.missing, "A text that means no value; may be repeated")
      ->type_name("TEXT");
  command.add_flag("--skip-ragged", reading.skip_ragged,
                   "Reject rows with too few or too many cells, not the file");
  command.option_defaults()->group(group);
}

}  // namespace forewarn::cli
