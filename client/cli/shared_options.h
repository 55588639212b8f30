#pragma once

#include <optional>
#include <string>

#include "client/cli/context.h"
#include "client/cli/input.h"
#include "client/cli/options.h"
#include "client/files/data_file.h"

// Options and operands that several commands have.
namespace forewarn::cli {

void AddConnectionOptions(OptionList& list, ConnectionOptions& connection);

// The operand STATION.
void AddStation(OptionList& list, std::string& station);

// The options of a command that takes nothing else.
struct StationOperand {
  void Declare(OptionList& list) { AddStation(list, station); }

  std::string station;
};

// The operand FILE.
void AddFile(OptionList& list, FileOptions& file);

void AddLearner(OptionList& list, std::string& learner);

// The operand FILE, and --shuffle.
void AddSampleFile(OptionList& list, FileOptions& file);
void AddOrigin(OptionList& list, FileOptions& file);
void AddFirst(OptionList& list, FileOptions& file);

// These start groups of their own, so they come last.
void AddReadingOptions(OptionList& list, ReadOptions& reading);

void AddOutput(OptionList& list, std::string& path, std::string help);
void AddWait(OptionList& list, bool& wait);
void AddWaitForHistory(OptionList& list, bool& wait);
void AddThreads(OptionList& list, std::optional<int>& threads);

// The value of --threads, or its default.
int ThreadCount(std::optional<int> threads);

}  // namespace forewarn::cli
