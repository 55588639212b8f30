#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <new>

#include "client/cli/command_line.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/results.pb.h"
#include "client/files/parse/text.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

class Program {
 public:
  Program(int count, char** words) : words_(words + 1, words + count) {
    if (!words_.empty() && words_[0] == "help") {
      words_.erase(words_.begin());
      words_.emplace_back("--help");
    }
    DefineCommands(app_, arguments_, action_);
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
      const absl::StatusOr<int> code = action_();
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
    // Parsing may have failed before it reached the command.
    const bool checking =
        app_.get_subcommands().empty() ? Mentions("check") : app_.got_subcommand("check");
    if (checking) {
      // Monitoring systems read only standard output.
      CheckFailure failure;
      failure.set_message(views::Printable(message));
      Mentions("--json") ? PrintJson(failure) : Print("UNKNOWN: " + failure.message() + '\n');
    }
    if (!checking || !StandardOutput().interactive) Tell("forewarn: " + message);
    return checking ? kExitUnknown : code;
  }

  std::vector<std::string> words_;
  CLI::App app_;
  Arguments arguments_;
  Action action_;
};

}  // namespace
}  // namespace forewarn::cli

int main(int argc, char** argv) { return forewarn::cli::Program(argc, argv).Run(); }
