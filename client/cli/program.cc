#include "client/cli/program.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <iostream>
#include <memory>
#include <new>
#include <utility>

#include "client/cli/help/description.h"
#include "client/cli/output.h"
#include "client/cli/parser.h"
#include "client/cli/shared_options.h"
#include "client/files/parse/text.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

class Program {
 public:
  Program(const std::vector<CommandGroup>& groups, std::vector<std::string> words)
      : groups_(groups), words_(std::move(words)) {
    DefineProgram();
    for (const CommandGroup& group : groups_) {
      for (const Command& command : group.commands) DefineCommand(app_, group.title, command);
    }
    app_.footer(Footer(
        "`forewarn COMMAND --help` explains a command. The exit code is 0 for success, 1 for a "
        "failure and 2 for a wrong command line; check has codes of its own.",
        "forewarn analyze parts.csv --target-error 5%"));
  }

  int Run() {
    try {
      ParseVerbatim(app_, words_);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      return Fail(ExplainUsage(error), kExitUsage);
    }
    if (!action_) {
      std::cerr << app_.help();
      return kExitUsage;
    }
    try {
      const absl::StatusOr<int> code = action_(context_);
      if (!code.ok()) return Fail(std::string{code.status().message()}, kExitFailure);
      if (std::ferror(stdout) != 0) return Fail("cannot write to standard output", kExitFailure);
      return *code;
    } catch (const std::bad_alloc&) {
      return Fail("there is not enough memory; try a smaller file", kExitFailure);
    } catch (const std::exception& error) {
      return Fail(error.what(), kExitFailure);
    }
  }

 private:
  void DefineProgram() {
    context_.program = &app_;
    app_.name("forewarn");
    app_.description("Tells early whether labelling will give a good enough classifier");
    app_.formatter_fn(
        [](const CLI::App* app, const std::string&, CLI::AppFormatMode) { return HelpText(*app); });
    app_.set_help_flag("-h,--help", "Print this help");
    app_.set_version_flag("--version", "forewarn " FOREWARN_VERSION, "Print the version");
    // The connection's options are then understood after the command as well as before it.
    app_.fallthrough();
    app_.require_subcommand(0, 1);
    OptionList list;
    AddConnectionOptions(list, context_.connection);
    list.StartGroup("");
    list.AddFlag("--json", context_.json, "");
    AddOptions(app_, list);
  }

  void DefineCommand(CLI::App& parent, const std::string& group, const Command& command) {
    CLI::App& app = *parent.add_subcommand(command.name, command.summary)->group(group);
    app.footer(Footer(command.details, "forewarn " + command.example));
    if (command.define == nullptr) {
      app.require_subcommand(1);
      for (const Command& below : command.subcommands) DefineCommand(app, "Commands", below);
      return;
    }
    OptionList list;
    if (command.has_json) list.AddFlag("--json", context_.json, "Print the result as JSON");
    app.callback([this, action = command.define(list)] { action_ = action; });
    AddOptions(app, list);
  }

  bool Mentions(const std::string& word) const {
    return std::ranges::find(words_, word) != words_.end();
  }

  std::string ExplainUnknown(const std::string& word) const {
    const std::string quoted = Quoted(Trim(word));
    if (word.starts_with("--")) return "there is no option " + quoted;
    if (word.starts_with('-') && word != "-") {
      return "there is no option " + quoted + "; if it is a name or a label, put -- before it";
    }
    if (app_.get_subcommands().empty()) return "there is no command " + quoted;
    return quoted + " was not expected; text with spaces needs quotes";
  }

  std::string ExplainUsage(const CLI::ParseError& error) const {
    std::string name = app_.get_name();
    for (const CLI::App* app = &app_; !app->get_subcommands().empty();) {
      app = app->get_subcommands().front();
      name += " " + app->get_name();
    }
    const std::vector<std::string> unknown = app_.remaining(/*recurse=*/true);
    // A word that was not understood also explains whatever is missing.
    const std::string problem = unknown.empty() ? error.what() : ExplainUnknown(unknown[0]);
    return problem + ". See `" + name + " --help`";
  }

  int Fail(const std::string& message, int code) const {
    for (const CommandGroup& group : groups_) {
      for (const Command& command : group.commands) {
        // Parsing may have failed before it reached the command.
        const bool chosen = app_.get_subcommands().empty() ? Mentions(command.name)
                                                           : app_.got_subcommand(command.name);
        if (chosen && command.report_failure != nullptr) {
          return command.report_failure(message, Mentions("--json"));
        }
      }
    }
    TellFailure(message);
    return code;
  }

  const std::vector<CommandGroup>& groups_;
  std::vector<std::string> words_;
  CLI::App app_;
  Context context_;
  Action action_;
};

}  // namespace

int RunProgram(const std::vector<CommandGroup>& groups, std::vector<std::string> words) {
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  return Program(groups, std::move(words)).Run();
}

}  // namespace forewarn::cli
