#pragma once

#include <functional>
#include <string>

#include "client/cli/arguments.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

// Kinds and groups of options that several commands share, and how they are parsed.
namespace forewarn::cli {

// Takes 0.05, 0,05 or 5%.
CLI::Option* AddRate(CLI::App& command, const std::string& name, std::function<void(double)> set,
                     const std::string& help);

// Takes 5000 or 5,000, from `least` to `most`.
CLI::Option* AddCount(CLI::App& command, const std::string& name, std::function<void(int64_t)> set,
                      const std::string& help, int64_t least = 1, int64_t most = INT32_MAX);

// Text that is bound for the server, so it must be UTF-8.
CLI::Option* AddText(CLI::App& command, const std::string& name, std::string& text,
                     const std::string& help);
CLI::Option* AddTexts(CLI::App& command, const std::string& name, std::vector<std::string>& texts,
                      const std::string& help);

// Parses a command line so that each operand and value arrives as it was typed. Left to itself,
// CLI11 unpacks "[a,b]", ends a command at "++", forgets "--" after a first operand, and gives
// "--reason=" the next word. Throws what CLI11 does.
void ParseVerbatim(CLI::App& program, const std::vector<std::string>& words);

void AddServerOptions(CLI::App& program, Arguments& arguments);
void AddSettingsOptions(CLI::App& command, v1::Settings& settings);
void AddSeedOption(CLI::App& command, v1::Settings& settings);
void AddReadingOptions(CLI::App& command, ReadOptions& reading);

// For AddRate and AddCount.
template <typename Target>
auto Into(Target& target) {
  return [&target](auto value) { target = value; };
}

}  // namespace forewarn::cli
