#include "client/cli/help/description.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/views/terminal.h"

namespace forewarn::cli {
namespace {

constexpr char kExampleHeading[] = "Example:\n  ";

}  // namespace

Description Describe(const CLI::App& app) {
  Description description;
  const std::pair<std::string, std::string> footer =
      absl::StrSplit(app.get_footer(), kExampleHeading);
  std::tie(description.details, description.example) = footer;
  const auto add = [&description](const std::string& title, Description::Entry entry) {
    auto group = std::ranges::find(description.groups, title, &Description::Group::title);
    if (group == description.groups.end()) group = description.groups.insert(group, {title, {}});
    group->entries.push_back(std::move(entry));
  };
  description.usage = FullName(app, " ") + (VisibleCommands(app).empty() ? "" : " COMMAND");
  for (const CLI::App* command : VisibleCommands(app)) {
    add(command->get_group(), {command->get_name(), command->get_description()});
  }
  for (const CLI::Option* option : VisibleOptions(app)) {
    if (option->nonpositional()) continue;
    std::string term = option->get_name();
    for (int i = 1; i < option->get_expected_min(); ++i) term += " " + option->get_name();
    if (option->get_expected_max() > option->get_expected_min()) term += "...";
    description.usage += option->get_required() ? " " + term : " [" + term + "]";
    add("Arguments", {option->get_name(), option->get_description()});
  }
  description.usage += " [OPTIONS]";
  for (const CLI::Option* option : VisibleOptions(app)) {
    if (!option->nonpositional()) continue;
    const std::string names = absl::StrReplaceAll(option->get_name(false, true), {{",", ", "}});
    std::string explanation = option->get_description();
    if (const std::string value = option->get_default_str(); !value.empty()) {
      explanation += " (default: " + value + ")";
    }
    if (!option->get_envname().empty()) explanation += " [" + option->get_envname() + "]";
    add(option->get_group(),
        {std::string{absl::StripAsciiWhitespace(names + " " + ValueName(*option))}, explanation});
  }
  return description;
}

std::string Footer(const std::string& details, const std::string& example) {
  return details + kExampleHeading + example;
}

std::string HelpText(const CLI::App& app) {
  constexpr int kTermWidth = 27;
  const views::Terminal page = {.columns = 100};
  const Description description = Describe(app);
  std::string help = fmt::format("{}.\n\nUsage: {}\n", app.get_description(), description.usage);
  for (const Description::Group& group : description.groups) {
    help += fmt::format("\n{}:\n", group.title);
    for (const Description::Entry& entry : group.entries) {
      help += fmt::format("  {:<{}} {}", entry.term, kTermWidth - 3,
                          page.Paragraph(entry.explanation, kTermWidth).substr(kTermWidth));
    }
  }
  if (!description.details.empty()) help += '\n' + page.Paragraph(description.details);
  return fmt::format("{}\n{}{}\n", help, kExampleHeading, description.example);
}

std::vector<const CLI::App*> VisibleCommands(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::vector<const CLI::Option*> VisibleOptions(const CLI::App& app) {
  return app.get_options([](const CLI::Option* option) { return !option->get_group().empty(); });
}

std::string FullName(const CLI::App& app, const std::string& separator) {
  if (app.get_parent() == nullptr) return app.get_name();
  return FullName(*app.get_parent(), separator) + separator + app.get_name();
}

std::string ValueName(const CLI::Option& option) {
  const std::string name = option.get_type_size_max() == 0 ? "" : option.get_type_name();
  // CLI11 appends what its checks accept.
  const size_t choices = name.find('{');
  if (choices != std::string::npos) return name.substr(choices);
  return name.find("INT") != std::string::npos ? "N" : name;
}

}  // namespace forewarn::cli
