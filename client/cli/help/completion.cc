#include "client/cli/help/completion.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/help/completion_script.h"
#include "client/cli/help/description.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"

namespace forewarn::cli {
namespace {

// The branches of the script's two case statements, for a command and those below it.
void AddCompletions(const CLI::App& app, std::string& commands, std::string& values) {
  const std::string path = FullName(app, " ");
  std::vector<std::string> words;
  std::vector<std::string> operands;
  std::vector<std::string> options;
  for (const CLI::App* command : VisibleCommands(app)) words.push_back(command->get_name());
  for (const CLI::Option* option : VisibleOptions(app)) {
    if (!option->nonpositional()) {
      operands.push_back(option->get_name());
      continue;
    }
    options.push_back(option->get_name());
    const std::string value = ValueName(*option);
    if (value.empty()) continue;
    std::vector<std::string> patterns;
    const std::vector<std::string> names = absl::StrSplit(option->get_name(false, true), ',');
    patterns.reserve(names.size());
    for (const std::string& name : names) {
      patterns.push_back(fmt::format("'{}'*' {}'", path, name));
    }
    values += fmt::format("    {}) value='{}' ;;\n", fmt::join(patterns, "|"), value);
  }
  commands += fmt::format("    '{}') commands='{}' operands=({}) options+=' {}' ;;\n", path,
                          fmt::join(words, " "), fmt::join(operands, " "), fmt::join(options, " "));
  for (const CLI::App* command : VisibleCommands(app)) AddCompletions(*command, commands, values);
}

std::string BashCompletion(const CLI::App& program) {
  std::string commands;
  std::string values;
  AddCompletions(program, commands, values);
  return absl::StrReplaceAll(kCompletionScript,
                             {{"    #COMMANDS\n", commands}, {"    #VALUES\n", values}});
}

absl::Status PrintCompletion(const Context& context, const NoOptions& /*options*/) {
  Print(BashCompletion(*context.program));
  return absl::OkStatus();
}

}  // namespace

Command CompletionCommand() {
  return {.name = "completion",
          .summary = "Print the bash completion script",
          .details = "The package installs it by itself.",
          .example = "completion > ~/.local/share/bash-completion/completions/forewarn",
          .define = Runs(PrintCompletion),
          .has_json = false};
}

absl::Status WriteCompletion(const CLI::App& program, const std::filesystem::path& directory) {
  return WriteWithFolders(directory / program.get_name(), BashCompletion(program));
}

}  // namespace forewarn::cli
