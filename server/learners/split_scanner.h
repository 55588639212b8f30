#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/learners/branches.h"
#include "server/learners/cut_scanner.h"
#include "server/learners/fold.h"
#include "server/learners/row_sorter.h"
#include "server/learners/thresholds.h"
#include "server/learners/weight.h"

namespace forewarn {

// The best way that one feature divides a node's rows.
struct Candidate {
  uint32_t feature = 0;
  // For a numeric feature, the codes on either side of the cut.
  uint32_t below = 0;
  uint32_t above = 0;
  // The branches' entropy, counting only rows that have a value.
  double entropy = 0;
};

// The question that a candidate asks, with its threshold at the midpoint.
inline Question AskAtMidpoint(const Fold& fold, const Candidate& candidate, MidpointGoes side) {
  const Column& column = fold.features()[candidate.feature];
  if (!column.numeric()) return {&column};
  return {&column, MidpointLimit(column, candidate.below, candidate.above, side)};
}

// Examines the ways to split one tree node, for every tree learner.
//
// The node's classes are renumbered to leave out absent ones, which keeps deep nodes cheap. All
// class weights that this class returns are in that numbering; label() translates.
class SplitScanner {
 public:
  // The rows must be training rows of the fold, which must outlive the node.
  void SetNode(const Fold& fold, std::span<const WeightedRow> rows);

  Weight weight() const { return weight_; }
  std::span<const Weight> class_weights() const { return {class_weights_.data(), class_count_}; }
  uint8_t label(size_t node_class) const { return labels_[node_class]; }
  bool IsPure() const;
  double Entropy() const { return fold_->entropy().Entropy(class_weights()); }

  // Limits on the cuts of a numeric feature.
  struct CutRules {
    // If set, the least weight of a side, given the weight of the rows that have a value.
    Weight (*least_side)(Weight known, uint32_t class_count) = nullptr;
    // By how many bits per row a cut must beat an earlier one.
    double tolerance = kNoise;
  };

  // A numeric feature's best cut, or a nominal feature's branch per value. Empty if the feature has
  // no cut, or no value.
  std::optional<Candidate> Scan(uint32_t feature, const CutRules& rules);

  // The rest describe the last scan that gave a candidate.

  // How many cuts the rules allowed.
  uint32_t CutCount() const { return CountCuts(sorted_, range_); }

  // Class weights of the rows with a value, and of those without.
  std::span<const Weight> known() const { return {known_.data(), class_count_}; }
  std::span<const Weight> missing() const { return {missing_.data(), class_count_}; }
  Weight missing_weight() const { return missing_weight_; }

  // Calls visit(value, class weights) for each branch that holds rows. A cut's are values 0 and 1.
  template <typename Visit>
  void ForEachBranch(Visit visit) {
    if (!counted_) CountSides();
    for (const Branch& branch : branches_) {
      visit(branch.value, std::span<const Weight>(&counts_[branch.offset], class_count_));
    }
  }

  // The information gain criterion of reduced-error and random trees: the feature whose branches
  // have the least entropy once rows without a value are spread over them in proportion. That is
  // the entropy returned. Ties go to the feature listed first. Empty if none gains.
  std::optional<Candidate> BestByGain(std::span<const uint32_t> features);

 private:
  struct Branch {
    uint32_t value;
    uint32_t offset;
  };

  std::optional<Candidate> ScanNumeric(uint32_t feature, const CutRules& rules);
  std::optional<Candidate> ScanNominal(uint32_t feature);
  void CountFewValues(const Column& column);
  void CountManyValues(const Column& column);
  void CountSides();
  void SubtractMissing();
  double SpreadEntropy();

  const Fold* fold_ = nullptr;
  RowSorter sorter_;
  CutScanner cut_scanner_;

  // The node.
  Weight weight_ = 0;
  bool whole_ = true;
  size_t class_count_ = 0;
  std::array<uint8_t, kMaxClasses> labels_;
  std::array<Weight, kMaxClasses> class_weights_;

  // The last scan.
  std::array<Weight, kMaxClasses> known_;
  std::array<Weight, kMaxClasses> missing_;
  Weight missing_weight_ = 0;
  std::span<const Entry> sorted_;
  CutRange range_ = {};
  uint32_t left_count_ = 0;
  bool counted_ = false;
  std::vector<Branch> branches_;
  std::vector<Weight> counts_;
  // By nominal value; all zero between scans.
  std::vector<uint32_t> offset_of_value_;
};

}  // namespace forewarn
