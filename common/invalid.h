#pragma once

#include <fmt/format.h>

#include <utility>

#include "absl/status/status.h"

namespace forewarn {

// The status of input that its author has to mend.
template <typename... Args>
absl::Status Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace forewarn
