#include "server/learners/branches.h"

#include <algorithm>
#include <cmath>

namespace forewarn {

Branches::Branches(const Question& question, std::span<WeightedRow> rows,
                   std::vector<WeightedRow>& scratch)
    : rows_(rows), starts_(question.branch_count() + 1) {
  if (scratch.size() < rows.size()) scratch.resize(rows.size());
  if (question.branch_count() == 2 && !question.column->has_missing()) {
    DivideInTwo(question, scratch.data());
  } else {
    DivideByCounting(question, scratch.data());
  }
}

// Writes each row to both sides and advances one, because a branch here is a coin toss.
void Branches::DivideInTwo(const Question& question, WeightedRow* scratch) {
  const uint32_t* codes = question.column->codes().data();
  const uint32_t limit = question.column->numeric() ? question.limit : 1;
  WeightedRow* rows = rows_.data();
  const size_t count = rows_.size();
  size_t left = 0;
  for (size_t i = 0; i < count; ++i) {
    const WeightedRow row = rows[i];
    rows[left] = row;
    scratch[i - left] = row;
    left += codes[row.row] < limit;
  }
  std::copy_n(scratch, count - left, rows + left);
  starts_[1] = left;
  starts_[2] = count;
}

void Branches::DivideByCounting(const Question& question, WeightedRow* scratch) {
  const uint32_t* codes = question.column->codes().data();
  const bool numeric = question.column->numeric();
  const uint32_t missing_branch = question.branch_count();
  const auto branch_of = [&](const WeightedRow& row) -> uint32_t {
    const uint32_t code = codes[row.row];
    return numeric ? (code >= question.limit) + (code == kMissing) : std::min(code, missing_branch);
  };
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
  joined_.reserve(rows_.size());
  joined_.assign(own(branch).begin(), own(branch).end());
  for (const WeightedRow& row : missing()) {
    const auto weight = static_cast<uint32_t>(std::lrint(row.weight * share));
    if (weight > 0) joined_.push_back({row.row, weight});
  }
  return joined_;
}

}  // namespace forewarn
