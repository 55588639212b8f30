#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "client/cli/help/completion.h"
#include "client/cli/help/man_page.h"
#include "client/cli/offline/commands.h"
#include "common/status_macros.h"
#include "server/flags.h"

namespace forewarn::cli {
namespace {

struct WriteManualsOptions {
  void Declare(OptionList& list) { list.AddPath("DIRECTORY", directory, "").Required(); }

  std::string directory;
};

absl::Status WriteManuals(const Context& context, const WriteManualsOptions& options) {
  const std::filesystem::path directory = options.directory;
  ServerFlags flags;
  FOREWARN_RETURN_IF_ERROR(WriteManPages(*ServerCommandLine(flags), directory / "man1"));
  FOREWARN_RETURN_IF_ERROR(WriteManPages(*context.program, directory / "man1"));
  return WriteCompletion(*context.program, directory / "completions");
}

}  // namespace

Command WriteManualsCommand() {
  return {.name = "write-manuals",
          .summary = "Write the man pages and the completion script",
          .details = "",
          .example = "write-manuals share",
          .define = Runs(WriteManuals),
          .has_json = false};
}

}  // namespace forewarn::cli
