#include "server/learners/trees/branches.h"

#include <algorithm>
#include <cmath>

namespace forewarn {

Branches::Branches(const Fold& fold, const Question& question, std::span<WeightedRow> rows,
                   std::vector<WeightedRow>& scratch)
    : fold_(fold), rows_(rows), starts_(question.branch_count() + 1) {
  if (scratch.size() < 2 * rows.size()) scratch.resize(2 * rows.size());
  if (question.branch_count() != 2) {
    DivideByCounting(question, scratch.data());
  } else if (question.column->has_missing()) {
    DivideInTwo<true>(question, scratch.data());
  } else {
    DivideInTwo<false>(question, scratch.data());
  }
}

// Writes each row to every side and advances only the right one. An `if` here would be mispredicted
// half of the time.
template <bool kHasMissing>
void Branches::DivideInTwo(const Question& question, WeightedRow* scratch) {
  const uint32_t* codes = question.column->codes().data();
  const uint32_t threshold = question.column->numeric() ? question.threshold : 1;
  WeightedRow* rows = rows_.data();
  const size_t count = rows_.size();
  size_t left = 0;
  size_t missing = 0;
  for (size_t i = 0; i < count; ++i) {
    const WeightedRow row = rows[i];
    const uint32_t code = codes[row.row];
    rows[left] = row;
    scratch[i - left - missing] = row;
    left += code < threshold;
    if constexpr (kHasMissing) {
      scratch[count + missing] = row;
      missing += code == kMissing;
    }
  }
  std::copy_n(scratch, count - left - missing, rows + left);
  std::copy_n(scratch + count, missing, rows + count - missing);
  starts_[1] = left;
  starts_[2] = count - missing;
}

void Branches::DivideByCounting(const Question& question, WeightedRow* scratch) {
  const uint32_t* codes = question.column->codes().data();
  const uint32_t missing_branch = question.branch_count();
  const auto branch_of = [&](WeightedRow row) { return std::min(codes[row.row], missing_branch); };
  uint32_t* starts = starts_.data();
  for (const WeightedRow& row : rows_) ++starts[branch_of(row)];
  for (uint32_t branch = 1; branch <= missing_branch; ++branch)
    starts[branch] += starts[branch - 1];
  for (size_t i = rows_.size(); i-- > 0;) scratch[--starts[branch_of(rows_[i])]] = rows_[i];
  std::copy_n(scratch, rows_.size(), rows_.begin());
}

double Branches::Share(uint32_t branch) {
  if (own(branch).empty()) return 0;
  if (known_weight_ == 0) known_weight_ = TotalWeight(rows_.first(starts_.back()));
  return static_cast<double>(TotalWeight(own(branch))) / static_cast<double>(known_weight_);
}

std::span<WeightedRow> Branches::JoinMissing(uint32_t branch, double share) {
  if (share == 0) return own(branch);
  const std::span<const WeightedRow> known = own(branch);
  joined_.resize(known.size() + missing().size());
  auto next_known = known.begin();
  auto end = joined_.begin();
  for (const WeightedRow& row : missing()) {
    const uint8_t label = fold_.label(row.row);
    while (next_known != known.end() && fold_.label(next_known->row) <= label)
      *end++ = *next_known++;
    *end = {row.row, static_cast<uint32_t>(std::lrint(row.weight * share))};
    end += end->weight > 0;
  }
  end = std::copy(next_known, known.end(), end);
  return {joined_.begin(), end};
}

}  // namespace forewarn
