#include "server/learners/cut_scanner.h"

#include <array>

#include "server/learners/simd/vector_math.h"
#include "server/table/table.h"

namespace forewarn {

CutRange CutsLeaving(std::span<const Entry> sorted, Weight min_side) {
  CutRange range = {0, static_cast<uint32_t>(sorted.size())};
  for (Weight left = 0; range.first < sorted.size() && !WeighsAtLeast(left, min_side);
       ++range.first) {
    left += sorted[range.first].weight;
  }
  for (Weight right = 0; range.last > 0 && !WeighsAtLeast(right, min_side); --range.last) {
    right += sorted[range.last - 1].weight;
  }
  return range.last == 0 ? CutRange{1, 0} : range;
}

uint32_t CountCuts(std::span<const Entry> sorted, CutRange range) {
  uint32_t count = 0;
  for (size_t i = range.first; i <= range.last; ++i)
    count += sorted[i - 1].code() != sorted[i].code();
  return count;
}

// For whole weights. Moving an entry to the left side changes only its own class's x log x terms,
// so each cut costs a few table look-ups.
Cut CutScanner::FindByTable(const EntropyTable& table, const Job& job) {
  struct ClassState {
    uint32_t left;
    uint32_t total;
    int64_t terms;
  };
  const int64_t* x_log_x = table.fixed_point();
  std::array<ClassState, kMaxClasses> classes;
  int64_t class_terms = 0;
  size_t left = 0;
  size_t right = 0;
  for (size_t label = 0; label < job.class_weights.size(); ++label) {
    const uint32_t total = job.class_weights[label] >> kWeightBits;
    const uint32_t before = job.before[label] >> kWeightBits;
    classes[label] = {before, total, x_log_x[before] + x_log_x[total - before]};
    class_terms += classes[label].terms;
    left += before;
    right += total - before;
  }
  const auto move_left = [&](Entry entry) {
    const uint32_t rows = entry.weight >> kWeightBits;
    ClassState& state = classes[entry.label()];
    state.left += rows;
    const int64_t terms = x_log_x[state.left] + x_log_x[state.total - state.left];
    class_terms += terms - state.terms;
    state.terms = terms;
    left += rows;
    right -= rows;
  };

  const Entry* sorted = job.sorted.data();
  for (size_t i = 1; i < job.range.first; ++i) move_left(sorted[i - 1]);
  constexpr int64_t kNoCut = int64_t{1} << 62;
  const auto tolerance = static_cast<int64_t>(job.tolerance * EntropyTable::kUnit);
  int64_t to_beat = kNoCut;
  size_t best = 0;
  for (size_t i = job.range.first; i <= job.range.last; ++i) {
    move_left(sorted[i - 1]);
    // There is no cut between equal values. A huge entropy rules it out without a branch.
    const int64_t same_value = (sorted[i - 1].code_and_label ^ sorted[i].code_and_label) < 256;
    const int64_t entropy =
        x_log_x[left] + x_log_x[right] - class_terms + (same_value << 62) + (same_value << 32);
    const bool better = entropy < to_beat;
    best = better ? i : best;
    to_beat = better ? entropy - tolerance : to_beat;
  }
  return {static_cast<uint32_t>(best),
          static_cast<double>(to_beat + tolerance) / EntropyTable::kUnit};
}

// For fractional weights. Logarithms are slow, so they are taken in one vectorised batch, and not
// at all inside a run of one class, where the best cut never lies (Fayyad and Irani 1992).
Cut CutScanner::FindByLogarithms(const EntropyTable& table, const Job& job) {
  const std::span<const Entry> sorted = job.sorted;
  if (steps_.size() < sorted.size()) {
    steps_.resize(sorted.size());
    parts_.resize(2 * sorted.size() + kVectorPadding);
    totals_.resize(parts_.size());
  }
  ClassWeights class_left;
  std::array<double, kMaxClasses> class_totals;
  std::array<double, kMaxClasses> terms;
  double class_terms = 0;
  double total = 0;
  Weight left = 0;
  for (size_t label = 0; label < job.class_weights.size(); ++label) {
    left += class_left[label] = job.before[label];
    total += class_totals[label] = InRows(job.class_weights[label]);
    class_terms += terms[label] =
        table.XLogX(class_left[label]) + table.XLogX(job.class_weights[label] - class_left[label]);
  }

  size_t step_count = 0;
  bool cut_before = true;
  bool cut_here = sorted[0].code() != sorted[1].code();
  for (uint32_t i = 1; i <= job.range.last; ++i) {
    const Entry entry = sorted[i - 1];
    const uint32_t label = entry.label();
    left += entry.weight;
    parts_[2 * step_count] = InRows(class_left[label] += entry.weight);
    parts_[2 * step_count + 1] = InRows(left);
    totals_[2 * step_count] = class_totals[label];
    totals_[2 * step_count + 1] = total;
    const bool class_changes = label != sorted[i].label();
    const bool cut_after = i < job.range.last && sorted[i].code() != sorted[i + 1].code();
    const bool inside_run = !class_changes & cut_before & cut_after & (i > job.range.first);
    const bool scored = cut_here & !inside_run & (i >= job.range.first);
    steps_[step_count] = {label, scored ? i : 0};
    step_count += scored | class_changes;
    cut_before = cut_here;
    cut_here = cut_after;
  }
  SplitTerms(parts_.data(), totals_.data(), 2 * step_count);

  Cut best = {0, kInfinity};
  for (size_t i = 0; i < step_count; ++i) {
    const Step step = steps_[i];
    class_terms += parts_[2 * i] - terms[step.label];
    terms[step.label] = parts_[2 * i];
    const double entropy = parts_[2 * i + 1] - class_terms;
    if (entropy < best.entropy - job.tolerance && step.left_count > 0) {
      best = {step.left_count, entropy};
    }
  }
  return best;
}

}  // namespace forewarn
