#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/limits.h"
#include "server/table/column.h"

// Ways to divide rows into training and test rows. Each takes FindGroups' result and never
// puts rows of one group on both sides.
namespace forewarn {

inline constexpr int kDefaultRepeats = 10;

// The rows of one fit, each list ascending.
struct Split {
  std::vector<Row> train;
  std::vector<Row> test;
};

// The checkpoints' protocol: repeats of two folds, as splits 2r and 2r + 1. Each repeat halves each
// block of kCheckpointStep rows by a seeded shuffle, so a row keeps its folds as more blocks
// arrive. With a single group there is nothing to split, and the result is empty.
std::vector<Split> BlockSplits(std::span<const Row> group_of, uint64_t seed,
                               int repeats = kDefaultRepeats);

// One round of cross-validation: each row is tested once, by a fit on the other folds. With
// `training_size`, a fit gets only that many of their rows; for one seed, smaller training sets lie
// within larger ones. Folds with no test or no training rows are left out.
std::vector<Split> FoldSplits(std::span<const Row> group_of, uint64_t seed, int fold_count,
                              std::optional<uint32_t> training_size = std::nullopt);

// Sizes in the two published protocols count groups.
struct SubSampledOptions {
  // The size of every training set. Default: half of the groups.
  std::optional<int> training_size;
  // The expected share that two training sets for one test row have in common. Default: the least
  // that the training size allows.
  std::optional<double> overlap;
  int repeats = kDefaultRepeats;
};

// Webb and Conilione's sub-sampled cross-validation. With neither size nor overlap given, it is
// BlockSplits.
absl::StatusOr<std::vector<Split>> SubSampledSplits(std::span<const Row> group_of, uint64_t seed,
                                                    const SubSampledOptions& options);

struct HoldOutOptions {
  // The size of every training set, which is drawn from a pool twice as large. Default: 50, or a
  // quarter of the groups if that is less.
  std::optional<int> training_size;
  int repeats = 50;
};

// Kohavi and Wolpert's hold-out: every fit predicts all rows outside the pool.
absl::StatusOr<std::vector<Split>> HoldOutSplits(std::span<const Row> group_of, uint64_t seed,
                                                 const HoldOutOptions& options);

}  // namespace forewarn
