#pragma once

#include <filesystem>

#include "absl/status/status.h"

namespace CLI {
class App;
}

namespace forewarn::cli {

// Writes PROGRAM.1, and PROGRAM-COMMAND.1 for each command.
absl::Status WriteManPages(const CLI::App& app, const std::filesystem::path& directory);

}  // namespace forewarn::cli
