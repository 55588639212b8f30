#include <vector>

#include "client/cli/command.h"
#include "client/cli/commands/commands.h"
#include "client/cli/help/completion.h"
#include "client/cli/offline/commands.h"
#include "client/cli/program.h"

namespace forewarn::cli {
namespace {

// Every command, in the order of --help. Each has a file of its own in commands/, or in offline/ if
// it needs the server's libraries.
std::vector<CommandGroup> CommandTable() {
  return {
      {"Samples from files",
       {SendCommand(), AnalyzeCommand(), DecomposeCommand(), SimulateCommand()}},
      {"Verdicts",
       {StatusCommand(), ShowCommand(), CheckCommand(), CompareCommand(), ReportCommand(),
        BoardCommand(), VerdictsCommand()}},
      {"The classifier", {PredictCommand(), ValidateCommand(), ModelCommand()}},
      {"Labels and settings",
       {NextCommand(), SuspectsCommand(), RelabelCommand(), RetractCommand(), HistoryCommand(),
        SetCommand(), BaselineCommand()}},
      {"Administration",
       {ExportCommand(), BackupCommand(), DeleteCommand(), CalibrateCommand(), CalibrationCommand(),
        TokenCommand(), CompletionCommand()}},
      // Only the build runs this one.
      {"", {WriteManualsCommand()}},
  };
}

}  // namespace
}  // namespace forewarn::cli

int main(int argc, char** argv) {
  return forewarn::cli::RunProgram(forewarn::cli::CommandTable(), {argv + 1, argv + argc});
}
