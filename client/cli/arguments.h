#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/files/data_file.h"
#include "client/simulator/simulator.h"
#include "client/station/channel.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn::cli {

// Everything that a command line can say. Each command reads its own part; the help text in
// command_line.cc explains them.
struct Arguments {
  // The way to the server.
  std::string server = kDefaultAddress;
  std::string certificate_file;
  std::string token_file;
  std::optional<double> timeout_seconds;

  // What a command works on.
  std::string station;
  std::string file;
  // Sample IDs, files, learners or the like, whichever the command takes.
  std::vector<std::string> operands;
  ReadOptions reading;
  v1::Settings settings;
  // Unset for a command that has no such option, since the rows' order does not matter to it.
  std::optional<bool> shuffle;
  std::optional<int> first;
  std::optional<int> threads;

  // Where its result goes.
  bool json = false;
  bool csv = false;
  bool names_only = false;
  std::string output;
  std::optional<int> limit;

  // send, status, board.
  bool wait = false;
  bool correct = false;
  bool watch = false;
  double interval_seconds = 2;
  int port = 50080;

  // decompose, simulate.
  std::string method = "webb";
  std::optional<int> training_size;
  std::optional<double> overlap;
  std::optional<int> repeats;
  SimulationOptions simulation;

  // Changes to a station.
  std::vector<std::string> cleared_settings;
  std::string sample_id;
  std::string reason;
  bool all = false;
  bool next = false;
  bool restore = false;
  bool confirmed = false;

  // Calibrations and tokens.
  std::vector<std::string> stations;
  std::vector<std::string> families;
  bool without_shipped = false;
  bool dry_run = false;
  int version = 0;
  std::string token_name;
  std::string role;
};

}  // namespace forewarn::cli
