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
  const Codes codes = question.codes;
  const uint32_t threshold = question.first_right_code();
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
  const Codes codes = question.codes;
  const uint32_t missing_branch = question.branch_count();
  const auto branch_of = [&](WeightedRow row) { return std::min(codes[row.row], missing_branch); };
  uint32_t* starts = starts_.data();
  for (const WeightedRow& row : rows_) ++starts[branch_of(row)];
  for (uint32_t branch = 1; branch <= missing_branch; ++branch)
    starts[branch] += starts[branch - 1];
  for (size_t i = rows_.size(); i-- > 0;) scratch[--starts[branch_of(rows_[i])]] = rows_[i];
  std::copy_n(scratch, rows_.size(), rows_.begin());
}

void Branches::SumWeights() {
  if (!weight_before_.empty()) return;
  Weight total = 0;
  for (uint32_t branch = 0; branch + 1 < starts_.size(); ++branch) {
    weight_before_.push_back(total);
    total += TotalWeight(own(branch));
  }
  weight_before_.push_back(total);
}

double Branches::Share(uint32_t branch) {
  if (own(branch).empty()) return 0;
  SumWeights();
  return InRows(weight_before_[branch + 1] - weight_before_[branch]) /
         InRows(weight_before_.back());
}

ShareRange Branches::Range(uint32_t branch) {
  if (own(branch).empty()) return {};
  SumWeights();
  return ShareRange::Between(weight_before_[branch], weight_before_[branch + 1],
                             weight_before_.back());
}

// Merges the rows without a value into the branch's own, keeping the order of the classes.
template <typename WeightOf>
std::span<WeightedRow> Branches::JoinMissing(uint32_t branch, WeightOf weight_of) {
  if (joined_ == nullptr) joined_ = std::make_unique_for_overwrite<WeightedRow[]>(rows_.size());
  const std::span<const WeightedRow> known = own(branch);
  WeightedRow* next_missing = joined_.get() + known.size();
  WeightedRow* end = next_missing;
  for (const WeightedRow row : missing()) {
    const uint32_t weight = weight_of(row);
    *end = {row.row, weight};
    end += weight > 0;
  }
  // The known rows fill the gap at the front. Test rows have no class, so they need no merging.
  WeightedRow* out = joined_.get();
  if (next_missing == end || known.empty() ||
      fold_.label(known.back().row) <= fold_.label(next_missing->row)) {
    std::ranges::copy(known, out);
    return {out, end};
  }
  for (const WeightedRow row : known) {
    while (next_missing != end && fold_.label(next_missing->row) < fold_.label(row.row)) {
      *out++ = *next_missing++;
    }
    *out++ = row;
  }
  return {joined_.get(), end};
}

std::span<WeightedRow> Branches::JoinFractions(uint32_t branch, double share) {
  if (share == 0) return own(branch);
  return JoinMissing(branch, [=](WeightedRow row) { return std::lrint(row.weight * share); });
}

std::span<WeightedRow> Branches::JoinRounded(uint32_t branch, ShareRange range, Rounding rounding) {
  if (range.begin == range.end) return own(branch);
  return JoinMissing(branch, [=](WeightedRow row) { return rounding.Part(row, range); });
}

}  // namespace forewarn
