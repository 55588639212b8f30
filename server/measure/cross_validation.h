#pragma once

#include <span>
#include <vector>

#include "server/estimation/splits.h"
#include "server/estimation/trials.h"
#include "server/learners/learner.h"
#include "server/measure/fair_samples.h"
#include "server/table/table.h"

namespace forewarn {

// A checkpoint's finished cross-validation, or its forward tests, by reference.
struct CrossValidation {
  const FairSamples& samples;
  // Those samples' table and groups.
  const Table& table;
  std::span<const Row> group_of;
  // Each row that they test is tested equally often.
  std::span<const Split> splits;
  std::span<const LearnerKind> learners;
  // One for each learner, run with ScoredClasses. A slow learner has only the first repeats.
  std::span<const Trials> trials;
  // Whether the trials also predict each split's fair defects.
  bool tests_fair_defects = true;
};

// Each row's share of a part: the rows of one group and label weigh 1 together.
std::vector<double> PartWeights(const CrossValidation& validation);

// The sum of each class's rows' weights. With PartWeights, that is how many parts carry the label.
std::vector<double> WeighClasses(const Table& table, std::span<const double> weights);

}  // namespace forewarn
