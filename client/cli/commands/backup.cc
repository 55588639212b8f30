#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output_file.h"
#include "client/cli/progress.h"
#include "common/invalid.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct BackupOptions {
  void Declare(OptionList& list) {
    list.AddPath("FILE", output, "Where to put it").Required();
    list.AddFlag("--force", force, "Replace the file if it exists");
  }

  std::string output;
  bool force = false;
};

absl::Status Backup(const Context& context, const BackupOptions& options) {
  // An existing file might be an earlier backup, or the live database.
  if (std::error_code ignored;
      !options.force && std::filesystem::is_regular_file(options.output, ignored)) {
    return Invalid("{} exists; choose another name, or replace it with --force", options.output);
  }
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const auto file,
                            OutputFile::Open(options.output, OutputFile::Readers::kOwner));
  {
    const Progress progress("Copying the database");
    FOREWARN_RETURN_IF_ERROR(
        client.Backup([&file](const std::string& chunk) { return file->Write(chunk); }));
    FOREWARN_RETURN_IF_ERROR(file->Finish());
  }
  file->Announce(context, "the backup");
  return absl::OkStatus();
}

}  // namespace

Command BackupCommand() {
  return {.name = "backup",
          .summary = "Copy the database while the server runs",
          .details = "To restore, start forewarn-server with --db on a copy of the file.",
          .example = "backup monday.db",
          .define = Runs(Backup)};
}

}  // namespace forewarn::cli
