#pragma once

#include "client/cli/command.h"

// The commands that run the server's code in this process. Each is in the file of its name.
namespace forewarn::cli {

Command AnalyzeCommand();
Command CalibrateCommand();
Command DecomposeCommand();
Command WriteManualsCommand();

}  // namespace forewarn::cli
