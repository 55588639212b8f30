#pragma once

#include <string>
#include <vector>

#include "client/cli/options.h"

namespace CLI {
class App;
}

// The bridge to CLI11.
namespace forewarn::cli {

void AddOptions(CLI::App& command, const OptionList& list);

// Parses a command line so that each operand and value arrives as it was typed. Left to itself,
// CLI11 unpacks "[a,b]", ends a command at "++", forgets "--" after a first operand, and gives
// "--reason=" the next word. Throws what CLI11 does.
void ParseVerbatim(CLI::App& program, const std::vector<std::string>& words);

}  // namespace forewarn::cli
