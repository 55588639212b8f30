#include "client/cli/manual.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/completion_script.h"
#include "client/cli/output_file.h"
#include "client/views/terminal.h"
#include "common/status_macros.h"
#include "server/flags.h"

namespace forewarn::cli {
namespace {

constexpr char kExampleHeading[] = "Example:\n  ";

struct Entry {
  std::string term;
  std::string explanation;
};

struct Group {
  std::string title;
  std::vector<Entry> entries;
};

// What the help and the man page both say about a command.
struct Description {
  std::string usage;
  std::string details;
  std::string example;
  std::vector<Group> groups;
};

std::vector<const CLI::App*> Commands(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::vector<const CLI::Option*> Options(const CLI::App& app) {
  return app.get_options([](const CLI::Option* option) { return !option->get_group().empty(); });
}

std::string FullName(const CLI::App& app, const std::string& separator) {
  if (app.get_parent() == nullptr) return app.get_name();
  return FullName(*app.get_parent(), separator) + separator + app.get_name();
}

// "FILE", or "{point,comma}" for a choice; empty for a flag.
std::string ValueName(const CLI::Option& option) {
  const std::string name = option.get_type_size_max() == 0 ? "" : option.get_type_name();
  // CLI11 appends what its checks accept.
  const size_t choices = name.find('{');
  if (choices != std::string::npos) return name.substr(choices);
  return name.find("INT") != std::string::npos ? "N" : name;
}

Description Describe(const CLI::App& app) {
  Description description;
  const std::pair<std::string, std::string> footer =
      absl::StrSplit(app.get_footer(), kExampleHeading);
  std::tie(description.details, description.example) = footer;
  const auto add = [&description](const std::string& title, Entry entry) {
    auto group = std::ranges::find(description.groups, title, &Group::title);
    if (group == description.groups.end()) group = description.groups.insert(group, {title, {}});
    group->entries.push_back(std::move(entry));
  };
  description.usage = FullName(app, " ") + (Commands(app).empty() ? "" : " COMMAND");
  for (const CLI::App* command : Commands(app)) {
    add(command->get_group(), {command->get_name(), command->get_description()});
  }
  for (const CLI::Option* option : Options(app)) {
    if (option->nonpositional()) continue;
    std::string term = option->get_name();
    for (int i = 1; i < option->get_expected_min(); ++i) term += " " + option->get_name();
    if (option->get_expected_max() > option->get_expected_min()) term += "...";
    description.usage += option->get_required() ? " " + term : " [" + term + "]";
    add("Arguments", {option->get_name(), option->get_description()});
  }
  description.usage += " [OPTIONS]";
  for (const CLI::Option* option : Options(app)) {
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

std::string Help(const CLI::App* app, const std::string& /*name*/, CLI::AppFormatMode /*mode*/) {
  constexpr int kTermWidth = 27;
  const views::Terminal page = {.columns = 100};
  const Description description = Describe(*app);
  std::string help = fmt::format("{}.\n\nUsage: {}\n", app->get_description(), description.usage);
  for (const Group& group : description.groups) {
    help += fmt::format("\n{}:\n", group.title);
    for (const Entry& entry : group.entries) {
      help += fmt::format("  {:<{}} {}", entry.term, kTermWidth - 3,
                          page.Paragraph(entry.explanation, kTermWidth).substr(kTermWidth));
    }
  }
  if (!description.details.empty()) help += '\n' + page.Paragraph(description.details);
  return fmt::format("{}\n{}{}\n", help, kExampleHeading, description.example);
}

std::string Roff(const std::string& text) {
  return "\\&" +
         absl::StrReplaceAll(
             text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"~", "\\(ti"}});
}

std::string ManPage(const CLI::App& app) {
  const Description description = Describe(app);
  const std::string name = FullName(app, "-");
  std::string page = fmt::format(
      ".TH {} 1 \"\" \"Forewarn {}\" \"Forewarn manual\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n"
      ".SH SYNOPSIS\n{}\n",
      absl::AsciiStrToUpper(name), FOREWARN_VERSION, name, Roff(app.get_description()),
      Roff(description.usage));
  if (!description.details.empty()) page += ".SH DESCRIPTION\n" + Roff(description.details) + '\n';
  for (const Group& group : description.groups) {
    page += fmt::format(".SH {}\n", absl::AsciiStrToUpper(group.title));
    for (const Entry& entry : group.entries) {
      page += fmt::format(".TP\n\\fB{}\\fR\n{}\n", Roff(entry.term), Roff(entry.explanation));
    }
  }
  page += fmt::format(".SH EXAMPLE\n.EX\n{}\n.EE\n", Roff(description.example));
  std::vector<const CLI::App*> related = Commands(app);
  if (app.get_parent() != nullptr) related.push_back(app.get_parent());
  if (!related.empty()) page += ".SH SEE ALSO\n";
  for (const CLI::App* other : related) {
    page += fmt::format(".BR \\%{} (1){}\n", FullName(*other, "\\-"),
                        other == related.back() ? "" : ",");
  }
  return page;
}

// The branches of the script's two case statements, for a command and those below it.
void AddCompletions(const CLI::App& app, std::string& commands, std::string& values) {
  const std::string path = FullName(app, " ");
  std::vector<std::string> words;
  std::vector<std::string> operands;
  std::vector<std::string> options;
  for (const CLI::App* command : Commands(app)) words.push_back(command->get_name());
  for (const CLI::Option* option : Options(app)) {
    if (!option->nonpositional()) {
      operands.push_back(option->get_name());
      continue;
    }
    options.push_back(option->get_name());
    const std::string value = ValueName(*option);
    if (value.empty()) continue;
    std::vector<std::string> patterns;
    const std::vector<std::string> names = absl::StrSplit(option->get_name(false, true), ',');
    patterns.reserve(names.size());
    for (const std::string& name : names) {
      patterns.push_back(fmt::format("'{}'*' {}'", path, name));
    }
    values += fmt::format("    {}) value='{}' ;;\n", fmt::join(patterns, "|"), value);
  }
  commands += fmt::format("    '{}') commands='{}' operands=({}) options+=' {}' ;;\n", path,
                          fmt::join(words, " "), fmt::join(operands, " "), fmt::join(options, " "));
  for (const CLI::App* command : Commands(app)) AddCompletions(*command, commands, values);
}

absl::Status Save(const std::filesystem::path& path, const std::string& text) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  FOREWARN_ASSIGN_OR_RETURN(const auto file, OutputFile::Open(path));
  return file->Finish(text);
}

absl::Status WritePages(const CLI::App& app, const std::filesystem::path& directory) {
  absl::Status written = Save(directory / (FullName(app, "-") + ".1"), ManPage(app));
  for (const CLI::App* command : Commands(app)) written.Update(WritePages(*command, directory));
  return written;
}

}  // namespace

std::string Footer(const std::string& details, const std::string& example) {
  return details + kExampleHeading + example;
}

std::shared_ptr<CLI::FormatterBase> HelpFormatter() {
  return std::make_shared<CLI::FormatterLambda>(Help);
}

std::string BashCompletion(const CLI::App& program) {
  std::string commands;
  std::string values;
  AddCompletions(program, commands, values);
  return absl::StrReplaceAll(kCompletionScript,
                             {{"    #COMMANDS\n", commands}, {"    #VALUES\n", values}});
}

absl::Status WriteManuals(const CLI::App& program, const std::filesystem::path& directory) {
  absl::Status written = WritePages(program, directory / "man1");
  CLI::App server;
  ServerFlags flags;
  DeclareServerFlags(server, flags);
  written.Update(WritePages(server, directory / "man1"));
  written.Update(Save(directory / "completions" / program.get_name(), BashCompletion(program)));
  return written;
}

}  // namespace forewarn::cli
