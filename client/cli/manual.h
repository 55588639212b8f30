#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/status.h"

namespace CLI {
class App;
class FormatterBase;
}  // namespace CLI

// Help, man pages and bash completion, all from a program's CLI11 definition.
namespace forewarn::cli {

// The end of a command's help.
std::string Footer(const std::string& details, const std::string& example);

std::shared_ptr<CLI::FormatterBase> HelpFormatter();

std::string BashCompletion(const CLI::App& program);

// Writes man1/PROGRAM.1, a page beside it for each command and for the server, and
// completions/PROGRAM.
absl::Status WriteManuals(const CLI::App& program, const std::filesystem::path& directory);

}  // namespace forewarn::cli
