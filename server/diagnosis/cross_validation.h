#pragma once

#include <span>

#include "server/estimation/splits.h"
#include "server/estimation/trials.h"
#include "server/learners/learner.h"
#include "server/table/table.h"

namespace forewarn {

// A checkpoint's finished cross-validation, by reference.
struct CrossValidation {
  const Table& table;
  // FindGroupLeaders' result.
  std::span<const Row> leaders;
  std::span<const Split> splits;
  std::span<const LearnerKind> learners;
  // One for each learner, run with ScoredClasses.
  std::span<const Trials> trials;
};

}  // namespace forewarn
