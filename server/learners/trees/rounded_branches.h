#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "server/learners/trees/branches.h"
#include "server/learners/trees/rounding.h"

namespace forewarn {

// The first of two branches' part of the rows that have a value. Some row must have one.
ShareRange LeftRange(const Question& question, std::span<const WeightedRow> rows);

// What Branches::Take gives with a Rounding, for a question with two branches. This needs only one
// pass over the rows, but it overwrites them. Their order is kept.
class TwoRoundedBranches {
 public:
  TwoRoundedBranches(const Question& question, std::span<WeightedRow> rows, ShareRange left,
                     Rounding rounding);

  std::span<WeightedRow> operator[](uint32_t branch) const { return branch == 0 ? left_ : right_; }

 private:
  std::unique_ptr<WeightedRow[]> right_rows_;
  std::span<WeightedRow> left_;
  std::span<WeightedRow> right_;
};

}  // namespace forewarn
