#pragma once

#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

// Reads a CLI11 definition for the help, the man pages and the completion script.
namespace forewarn::cli {

// What the help and the man page both say about a command.
struct Description {
  struct Entry {
    std::string term;
    std::string explanation;
  };
  struct Group {
    std::string title;
    std::vector<Entry> entries;
  };

  std::string usage;
  std::string details;
  std::string example;
  std::vector<Group> groups;
};

Description Describe(const CLI::App& app);

// CLI11 has no place for details and an example, so they travel in a command's footer.
std::string Footer(const std::string& details, const std::string& example);

// The output of --help.
std::string HelpText(const CLI::App& app);

// CLI11 hides whatever is in a group with no name.
std::vector<const CLI::App*> VisibleCommands(const CLI::App& app);
std::vector<const CLI::Option*> VisibleOptions(const CLI::App& app);

// The names from the program's down to this command's.
std::string FullName(const CLI::App& app, const std::string& separator);

// "FILE", or "{point,comma}" for a choice; empty for a flag.
std::string ValueName(const CLI::Option& option);

}  // namespace forewarn::cli
