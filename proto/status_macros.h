#pragma once

#include <utility>

#include "absl/status/status.h"

#define FOREWARN_RETURN_IF_ERROR(expression)                                               \
  do {                                                                                     \
    if (absl::Status macro_status = (expression); !macro_status.ok()) return macro_status; \
  } while (false)

// FOREWARN_ASSIGN_OR_RETURN(const int count, Count()), where Count gives an absl::StatusOr<int>.
#define FOREWARN_ASSIGN_OR_RETURN(target, expression) \
  FOREWARN_ASSIGN_VIA(FOREWARN_JOIN(macro_result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define FOREWARN_ASSIGN_VIA(result, target, expression) \
  auto result = (expression);                           \
  if (!result.ok()) return result.status();             \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define FOREWARN_JOIN(first, second) FOREWARN_JOIN_EXPANDED(first, second)
#define FOREWARN_JOIN_EXPANDED(first, second) first##second
