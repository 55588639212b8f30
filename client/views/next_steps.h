#pragma once

#include <functional>
#include <string>
#include <vector>

#include "forewarn/v1/station.pb.h"

// How to act on a verdict's reasons from the command line.
namespace forewarn::views {

// For a verdict on a file, which has no station to run commands on: a sample's line in that file.
// For a station on a server it is null.
using LineOfSample = std::function<int(const std::string& sample_id)>;

struct NextStep {
  // "To set a target, run".
  std::string text;
  // What to type, if anything. Users' texts in it are quoted for a shell.
  std::string command;
};

std::vector<NextStep> NextSteps(const v1::Station& station, const LineOfSample& line_of);

}  // namespace forewarn::views
