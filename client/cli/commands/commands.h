#pragma once

#include "client/cli/command.h"

// The commands that do without the server's libraries. Each is in the file of its name.
namespace forewarn::cli {

Command BackupCommand();
Command BaselineCommand();
Command BoardCommand();
Command CalibrationCommand();
Command CheckCommand();
Command CompareCommand();
Command DeleteCommand();
Command ExportCommand();
Command HistoryCommand();
Command ModelCommand();
Command NextCommand();
Command PredictCommand();
Command RelabelCommand();
Command ReportCommand();
Command RetractCommand();
Command SendCommand();
Command SetCommand();
Command ShowCommand();
Command SimulateCommand();
Command StatusCommand();
Command SuspectsCommand();
Command TokenCommand();
Command ValidateCommand();
Command VerdictsCommand();

}  // namespace forewarn::cli
