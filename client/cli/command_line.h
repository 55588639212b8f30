#pragma once

#include <functional>

#include "absl/status/statusor.h"
#include "client/cli/options.h"

namespace forewarn::cli {

// What a command line asks for. It gives the exit code.
using Action = std::function<absl::StatusOr<int>()>;

// The one definition behind parsing, --help, the man pages and completion. Parsing fills in
// `arguments` and `action`.
void DefineCommands(CLI::App& program, Arguments& arguments, Action& action);

}  // namespace forewarn::cli
