#pragma once

#include "absl/status/status.h"

namespace forewarn {

// Fails if a checkpoint of this size cannot fit in the memory that the process may use. Trying
// would get the server killed, and again after each restart.
absl::Status CheckFitsInMemory(int rows, int features);

}  // namespace forewarn
