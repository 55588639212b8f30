#include "server/learners/trees/rounded_branches.h"

namespace forewarn {

ShareRange LeftRange(const Question& question, std::span<const WeightedRow> rows) {
  const uint32_t threshold = question.first_right_code();
  Weight left = 0;
  Weight known = 0;
  for (const WeightedRow row : rows) {
    const uint32_t code = question.codes[row.row];
    left += row.weight & -static_cast<uint32_t>(code < threshold);
    known += row.weight & -static_cast<uint32_t>(code != kMissing);
  }
  return ShareRange::Between(0, left, known);
}

// Masks take the place of conditions, half of which would be mispredicted.
TwoRoundedBranches::TwoRoundedBranches(const Question& question, std::span<WeightedRow> rows,
                                       ShareRange left, Rounding rounding)
    : right_rows_(std::make_unique_for_overwrite<WeightedRow[]>(rows.size())) {
  const Codes codes = question.codes;
  const uint32_t threshold = question.first_right_code();
  WeightedRow* left_end = rows.data();
  WeightedRow* right_end = right_rows_.get();
  for (const WeightedRow row : rows) {
    const uint32_t code = codes[row.row];
    const uint32_t to_left =
        (row.weight & -static_cast<uint32_t>(code < threshold)) |
        (rounding.Part(row, {0, left.end}) & -static_cast<uint32_t>(code == kMissing));
    *left_end = {row.row, to_left};
    *right_end = {row.row, row.weight - to_left};
    left_end += to_left > 0;
    right_end += to_left < row.weight;
  }
  left_ = {rows.data(), left_end};
  right_ = {right_rows_.get(), right_end};
}

}  // namespace forewarn
