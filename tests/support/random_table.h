#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "forewarn/v1/sample.pb.h"
#include "server/estimation/splits.h"
#include "server/learners/fold.h"
#include "server/learners/learner.h"
#include "server/table/table.h"

namespace forewarn {

struct Samples {
  Table ToTable() const;

  std::vector<v1::Feature> features;
  std::vector<v1::Sample> samples;
};

// Overlapping classes in a mix that depends on the seed: continuous, coarse, mostly zero and
// nominal features, some with missing values, and from two to twelve classes.
Samples RandomSamples(uint64_t seed, int count);

// Removes each value with this probability.
Samples WithMissingValues(Samples samples, double share);

// A table with its even rows for training and its odd rows for testing.
class Halves {
 public:
  explicit Halves(const Samples& samples);
  Halves(const Halves&) = delete;
  Halves& operator=(const Halves&) = delete;

  Predictions Predict(const char* learner, bool scores = true, uint64_t seed = 0) const;

  // NaN if missing.
  double Number(uint32_t feature, Row row) const;

  const Table table;
  Split split;
  Fold fold;
};

// Scores that are in proportion to `expected`, row after row, and classes with the highest of them.
void ExpectScores(const Predictions& predictions, std::span<const std::vector<double>> expected);

// Runs the test under each instruction set that this processor has.
void ForEachInstructionSet(void (*test)());

}  // namespace forewarn
