#pragma once

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/context.h"
#include "client/cli/options.h"
#include "common/status_macros.h"

namespace forewarn::cli {

// Runs a command whose options have been parsed, and gives the exit code. It prints its results;
// the caller prints a failure.
using Action = std::function<absl::StatusOr<int>(const Context&)>;

// The one definition of a command, behind parsing, --help, its man page and completion.
struct Command {
  std::string name;
  // One line with no full stop.
  std::string summary;
  std::string details = {};
  // What follows "forewarn" on the command line.
  std::string example;
  // Declares the options and returns the action that reads them; see Runs. Null for a command that
  // only holds subcommands.
  std::function<Action(OptionList&)> define = nullptr;
  bool has_json = true;
  // Replaces the usual message and exit code of any failure, a wrong command line included.
  int (*report_failure)(const std::string& message, bool json) = nullptr;
  std::vector<Command> subcommands = {};
};

// Commands that --help lists under one title. Those with no title are hidden.
struct CommandGroup {
  std::string title;
  std::vector<Command> commands;
};

// Makes Command::define from a function that returns a Status, or a StatusOr with the exit code.
// `Options` is the command's own struct, whose Declare method binds its members to options.
template <typename Options, typename Result>
std::function<Action(OptionList&)> Runs(Result (*run)(const Context&, const Options&)) {
  return [run](OptionList& list) -> Action {
    const auto options = std::make_shared<Options>();
    options->Declare(list);
    return [run, options](const Context& context) -> absl::StatusOr<int> {
      if constexpr (std::is_same_v<Result, absl::Status>) {
        FOREWARN_RETURN_IF_ERROR(run(context, *options));
        return 0;
      } else {
        return run(context, *options);
      }
    };
  };
}

struct NoOptions {
  void Declare(OptionList& /*list*/) {}
};

}  // namespace forewarn::cli
