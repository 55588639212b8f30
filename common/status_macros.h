#pragma once

#include <utility>

#include "absl/status/status.h"

#define FOREWARN_RETURN_IF_ERROR(expression) \
  FOREWARN_RETURN_VIA(FOREWARN_JOIN(macro_status_, __COUNTER__), expression)

// FOREWARN_ASSIGN_OR_RETURN(const int count, Count()), where Count gives an absl::StatusOr<int>.
#define FOREWARN_ASSIGN_OR_RETURN(target, expression) \
  FOREWARN_ASSIGN_VIA(FOREWARN_JOIN(macro_result_, __COUNTER__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define FOREWARN_RETURN_VIA(status, expression)                          \
  do {                                                                   \
    if (absl::Status status = (expression); !status.ok()) return status; \
  } while (false)
#define FOREWARN_ASSIGN_VIA(result, target, expression) \
  auto result = (expression);                           \
  if (!result.ok()) return result.status();             \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define FOREWARN_JOIN(first, second) FOREWARN_JOIN_EXPANDED(first, second)
#define FOREWARN_JOIN_EXPANDED(first, second) first##second
