#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"

// A command's options as plain data, so that no command has to compile the parser, CLI11.
namespace forewarn::cli {

// An option such as "--wait" or "-o,--output", or an operand such as "FILE".
struct Option {
  // How many values it takes.
  enum class Arity { kNone, kOne, kMany };
  // Checks and stores one value. A flag gets an empty one.
  using Parser = std::function<absl::Status(const std::string&)>;

  Option& Required();
  Option& Exactly(int count);
  // What the help calls the value. Bash completes FILE, DIRECTORY and STATION.
  Option& ValueName(std::string text);
  // The others must have been declared already.
  Option& Excludes(std::vector<std::string> others);
  Option& FromEnvironment(std::string variable);

  std::string name;
  std::string help;
  // The title under which the help lists it. An empty one hides it.
  std::string group;
  Arity arity = Arity::kOne;
  Parser parse;
  std::string value_name;
  std::string environment_variable;
  std::vector<std::string> choices;
  std::vector<std::string> excluded;
  bool required = false;
  bool comma_separated = false;
  int exact_count = 0;
};

// Options in the order of the help. What they store into must outlive the parsing. A returned
// reference lasts until the next option is added.
class OptionList {
 public:
  template <typename Value>
  using Setter = std::function<void(Value)>;

  // Lists the options that follow under this title.
  void StartGroup(std::string title) { group_ = std::move(title); }

  Option& Add(std::string name, Option::Parser parse, std::string help);

  Option& AddFlag(std::string name, bool& given, std::string help);
  Option& AddFlag(std::string name, const std::function<void()>& set, std::string help);

  // Takes 0.05, 0,05 or 5%.
  Option& AddRate(std::string name, const Setter<double>& set, std::string help);
  // Takes 5000 or 5,000, from `least` to `most`.
  Option& AddCount(std::string name, const Setter<int64_t>& set, std::string help,
                   int64_t least = 1, int64_t most = INT32_MAX);
  Option& AddChoice(std::string name, std::vector<std::string> choices,
                    const Setter<std::string>& set, std::string help);

  // Text that may go to the server, so it must be UTF-8.
  Option& AddText(std::string name, const Setter<std::string>& set, std::string help);
  Option& AddTexts(std::string name, std::vector<std::string>& texts, std::string help);
  // The same, and one word may hold several texts with commas between them.
  Option& AddList(std::string name, std::vector<std::string>& texts, std::string help);

  // These take any bytes, as file names do.
  Option& AddPath(std::string name, std::string& path, std::string help);
  Option& AddPaths(std::string name, std::vector<std::string>& paths, std::string help);

  const std::vector<Option>& options() const { return options_; }

 private:
  std::vector<Option> options_;
  std::string group_ = "Options";
};

// A setter that assigns to `target`.
template <typename Target>
auto Into(Target& target) {
  return [&target](auto value) { target = std::move(value); };
}

}  // namespace forewarn::cli
