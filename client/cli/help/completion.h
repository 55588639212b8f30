#pragma once

#include <filesystem>

#include "absl/status/status.h"
#include "client/cli/command.h"

namespace CLI {
class App;
}

namespace forewarn::cli {

Command CompletionCommand();

// Writes the bash completion script under the program's name.
absl::Status WriteCompletion(const CLI::App& program, const std::filesystem::path& directory);

}  // namespace forewarn::cli
