#include "client/cli/help/man_page.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/cli/help/description.h"
#include "client/cli/output_file.h"

namespace forewarn::cli {
namespace {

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
  for (const Description::Group& group : description.groups) {
    page += fmt::format(".SH {}\n", absl::AsciiStrToUpper(group.title));
    for (const Description::Entry& entry : group.entries) {
      page += fmt::format(".TP\n\\fB{}\\fR\n{}\n", Roff(entry.term), Roff(entry.explanation));
    }
  }
  page += fmt::format(".SH EXAMPLE\n.EX\n{}\n.EE\n", Roff(description.example));
  std::vector<const CLI::App*> related = VisibleCommands(app);
  if (app.get_parent() != nullptr) related.push_back(app.get_parent());
  if (!related.empty()) page += ".SH SEE ALSO\n";
  for (const CLI::App* other : related) {
    page += fmt::format(".BR \\%{} (1){}\n", FullName(*other, "\\-"),
                        other == related.back() ? "" : ",");
  }
  return page;
}

}  // namespace

absl::Status WriteManPages(const CLI::App& app, const std::filesystem::path& directory) {
  absl::Status written = WriteWithFolders(directory / (FullName(app, "-") + ".1"), ManPage(app));
  for (const CLI::App* command : VisibleCommands(app))
    written.Update(WriteManPages(*command, directory));
  return written;
}

}  // namespace forewarn::cli
