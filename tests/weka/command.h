#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace forewarn {

struct Usage {
  double wall_seconds = 0;
  double cpu_seconds = 0;
};

// Runs a program, given by its path, with its output discarded. If it fails, the status holds what
// it wrote to standard error.
absl::StatusOr<Usage> RunCommand(std::vector<std::string> command);

}  // namespace forewarn
