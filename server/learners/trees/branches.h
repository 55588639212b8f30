#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "server/learners/fold.h"
#include "server/learners/trees/rounding.h"
#include "server/learners/weight.h"
#include "server/table/column.h"

namespace forewarn {

// The test at a tree node. A nominal column has a branch per value. A numeric one sends the codes
// below `threshold` to branch 0 and the rest to branch 1.
struct Question {
  uint32_t branch_count() const { return column->numeric() ? 2 : column->cardinality(); }
  // If there are two branches.
  uint32_t first_right_code() const { return column->numeric() ? threshold : 1; }

  // Null at a leaf.
  const Column* column = nullptr;
  Codes codes = {};
  uint32_t threshold = 0;
  // The same test for the rows of another table.
  uint32_t feature = 0;
  double highest_left = 0;
};

// A node's rows, divided among its branches in place. Rows that were ordered by class stay so
// within each branch.
class Branches {
 public:
  // Reorders the rows. `scratch` is needed only during the call.
  Branches(const Fold& fold, const Question& question, std::span<WeightedRow> rows,
           std::vector<WeightedRow>& scratch);

  // The rows whose value leads to this branch.
  std::span<WeightedRow> own(uint32_t branch) const {
    return rows_.subspan(starts_[branch], starts_[branch + 1] - starts_[branch]);
  }

  std::span<const WeightedRow> missing() const { return rows_.subspan(starts_.back()); }

  // The branch's share of the weight of the rows that have a value.
  double Share(uint32_t branch);
  ShareRange Range(uint32_t branch);

  // The branch's own rows, and those without a value at `share` of their weight. The caller may
  // reorder the result, which lasts until the next call.
  std::span<WeightedRow> Take(uint32_t branch, double share) {
    return missing().empty() ? own(branch) : JoinFractions(branch, share);
  }

  // The same, with those weights rounded.
  std::span<WeightedRow> Take(uint32_t branch, ShareRange range, Rounding rounding) {
    return missing().empty() ? own(branch) : JoinRounded(branch, range, rounding);
  }

 private:
  template <bool kHasMissing>
  void DivideInTwo(const Question& question, WeightedRow* scratch);
  void DivideByCounting(const Question& question, WeightedRow* scratch);
  void SumWeights();
  std::span<WeightedRow> JoinFractions(uint32_t branch, double share);
  std::span<WeightedRow> JoinRounded(uint32_t branch, ShareRange range, Rounding rounding);
  template <typename WeightOf>
  std::span<WeightedRow> JoinMissing(uint32_t branch, WeightOf weight_of);

  const Fold& fold_;
  std::span<WeightedRow> rows_;
  // Where each branch starts, and then the rows without a value.
  absl::InlinedVector<uint32_t, 12> starts_;
  // The weight of the rows before each of those starts. It is filled on first use.
  absl::InlinedVector<Weight, 12> weight_before_;
  std::unique_ptr<WeightedRow[]> joined_;
};

}  // namespace forewarn
