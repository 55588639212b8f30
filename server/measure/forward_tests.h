// Tests in the order that the line runs: later samples are predicted from earlier ones.

#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/measurement.pb.h"
#include "server/measure/cross_validation.h"
#include "server/measure/row_errors.h"

namespace forewarn {

// Errors over time are counted in this many blocks of equal size.
inline constexpr int kBlockCount = 16;
inline constexpr int kBlocksPerQuarter = kBlockCount / 4;

// The weighted errors in each block from the row `first` on.
std::vector<Tally> ErrorsByBlock(const RowErrors& errors, std::span<const double> weights,
                                 Row first);

// Trains on the rows before `start` and tests on later ones, except those whose group began before
// it, which would test memory.
Split SplitAt(std::span<const Row> group_of, Row start);

// Fits on the first quarter, half and three quarters of the rows. Each predicts all later rows,
// because a classifier must last for longer than the next block. A fit that has nothing to test is
// left out.
struct ForwardTests {
  std::vector<Split> splits;
  // One for each learner.
  std::vector<Trials> trials;

  RowErrors Errors(const Table& table, size_t learner, size_t fit) const {
    return CountRowErrors(table, {&splits[fit], 1}, {&trials[learner][fit], 1});
  }

  // The splits with each row tested only by the last fit before it. The trials still match them.
  std::vector<Split> WithoutOverlap() const;
};

// Fails only by being cancelled.
absl::StatusOr<ForwardTests> RunForwardTests(const CrossValidation& validation,
                                             const TrialOptions& options, const Effort& effort);

// One learner's errors in `count` of a test's blocks.
Tally SumOfBlocks(const v1::ForwardTest& test, int learner, int first, int count);

// Sets the measurement's `forward_tests`.
void AddBlockErrors(const CrossValidation& validation, const ForwardTests& forward,
                    v1::Measurement& measurement);

}  // namespace forewarn
