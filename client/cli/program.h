#pragma once

#include <string>
#include <vector>

#include "client/cli/command.h"

namespace forewarn::cli {

// Parses the words that follow the program's name, runs the command that they name and prints any
// failure. Returns the exit code.
int RunProgram(const std::vector<CommandGroup>& groups, std::vector<std::string> words);

}  // namespace forewarn::cli
