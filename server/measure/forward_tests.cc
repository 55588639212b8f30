#include "server/measure/forward_tests.h"

#include <algorithm>

#include "common/status_macros.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

Row BlockStart(uint64_t row_count, int block) { return row_count * block / kBlockCount; }

}  // namespace

std::vector<Tally> ErrorsByBlock(const RowErrors& errors, std::span<const double> weights,
                                 Row first) {
  std::vector<Tally> blocks;
  for (int block = 0; block < kBlockCount; ++block) {
    const Row start = BlockStart(errors.size(), block);
    if (start < first) continue;
    blocks.push_back(SumErrors(errors, weights, start, BlockStart(errors.size(), block + 1)));
  }
  return blocks;
}

Split SplitAt(std::span<const Row> group_of, Row start) {
  Split split;
  for (Row row = 0; row < group_of.size(); ++row) {
    if (row < start) split.train.push_back(row);
    if (group_of[row] >= start) split.test.push_back(row);
  }
  return split;
}

std::vector<Split> ForwardTests::WithoutOverlap() const {
  std::vector<Split> cut = splits;
  for (size_t fit = 0; fit + 1 < cut.size(); ++fit) {
    std::erase_if(cut[fit].test, [&](Row row) { return row >= cut[fit + 1].train.size(); });
  }
  return cut;
}

absl::StatusOr<ForwardTests> RunForwardTests(const CrossValidation& validation,
                                             const TrialOptions& options, const Effort& effort) {
  ForwardTests forward;
  for (int block = kBlocksPerQuarter; block < kBlockCount; block += kBlocksPerQuarter) {
    Split split = SplitAt(validation.group_of, BlockStart(validation.group_of.size(), block));
    if (!split.train.empty() && !split.test.empty()) forward.splits.push_back(std::move(split));
  }
  FOREWARN_ASSIGN_OR_RETURN(
      forward.trials, validation.samples.RunTrials(forward.splits, validation.learners, options,
                                                   effort, FairSamples::Picks::kEarlier));
  return forward;
}

Tally SumOfBlocks(const v1::ForwardTest& test, int learner, int first, int count) {
  Tally sum;
  for (int block = first; block < first + count; ++block) {
    sum.Add(test.learners(learner).errors(block), test.part_counts(block));
  }
  return sum;
}

void AddBlockErrors(const CrossValidation& validation, const ForwardTests& forward,
                    v1::Measurement& measurement) {
  const std::vector<double> row_weights = RowWeights(validation.table, validation.group_of);
  const std::vector<double> part_weights = PartWeights(validation);
  for (size_t fit = 0; fit < forward.splits.size(); ++fit) {
    v1::ForwardTest& test = *measurement.add_forward_tests();
    const Row start = forward.splits[fit].train.size();
    test.set_training_size(validation.samples.CountBefore(start));
    for (const Tally& block :
         ErrorsByBlock(forward.Errors(validation.table, 0, fit), part_weights, start)) {
      test.add_part_counts(block.total);
    }
    for (size_t l = 0; l < forward.trials.size(); ++l) {
      v1::BlockErrors& own = *test.add_learners();
      for (const Tally& block :
           ErrorsByBlock(forward.Errors(validation.table, l, fit), row_weights, start)) {
        own.add_errors(block.rate());
      }
    }
  }
}

}  // namespace forewarn
