#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/learners/cut_scanner.h"
#include "server/learners/fold.h"
#include "server/learners/node_rows.h"
#include "server/learners/row_sorter.h"
#include "server/learners/simd/histograms.h"

namespace forewarn {

// The best way that one feature divides a node's rows.
struct Candidate {
  uint32_t feature = 0;
  // For a numeric feature, the codes below this go left. For a stump on a nominal feature, this one
  // value does.
  uint32_t threshold = 0;
  // The highest code at the node that goes left, or kMissing if the scan did not find it out. If it
  // is known, `threshold` is the lowest code at the node that goes right.
  uint32_t below = kMissing;
  // The branches' entropy, counting only rows that have a value.
  double entropy = 0;
};

// Finds one feature's best split exactly. A scan returns nothing if the feature has no cut or no
// value at the node. Class weights are indexed by node class.
class FeatureScan {
 public:
  // Both must outlive this, and the histograms must be those of the node's current rows.
  FeatureScan(const NodeRows& node, const Histograms& histograms)
      : node_(node), histograms_(histograms) {}

  void SetFold(const Fold& fold);

  // To be called whenever the node's rows change.
  void ForgetRows() { sorter_has_all_ = false; }

  // Constraints on the cuts of a numeric feature.
  struct CutRules {
    // If set, the least weight of a side, given the weight of the rows that have a value.
    Weight (*min_side)(Weight known, uint32_t class_count) = nullptr;
    // By how many bits per row a cut must beat an earlier one.
    double tolerance = kNoise;
  };

  // Tries every cut that the rules allow.
  std::optional<Candidate> AllCuts(uint32_t feature, const CutRules& rules);

  // Tries only the cuts at the edges in the mask. The histograms must be exact.
  std::optional<Candidate> CutsAtEdges(uint32_t feature, const Histograms::Feature& histogram,
                                       uint64_t edge_mask);

  // Tries the cuts inside the bins in the mask, and perhaps some others.
  std::optional<Candidate> CutsInBins(uint32_t feature, const Histograms::Feature& histogram,
                                      uint64_t edge_mask);

  // Tries a nominal feature's only split, which has a branch per value.
  std::optional<Candidate> Values(uint32_t feature, const Histograms::Feature& histogram);

  // The rest describe the last scan that gave a candidate.

  // After AllCuts: how many cuts the rules allowed, and the weight to the left of the best one.
  uint32_t CutCount() const { return CountCuts(sorted_, range_); }
  Weight LeftWeight() const;

  // Class weights of the rows with a value, and of those without.
  std::span<const Weight> known() const { return {known_.data(), node_.class_count()}; }
  std::span<const Weight> missing() const { return {missing_.data(), node_.class_count()}; }
  Weight missing_weight() const { return missing_weight_; }

  // Calls visit(value, class weights) for each branch that holds rows. A cut's two branches have
  // the values 0 and 1, and are counted only if some rows have no value.
  template <typename Visit>
  void ForEachBranch(Visit visit) const {
    for (size_t i = 0; i < branch_count_; ++i) {
      visit(branch_values_[i], std::span(&counts_[i * node_.class_count()], node_.class_count()));
    }
  }

 private:
  std::optional<Candidate> FindCut(uint32_t feature, ClassWeights& left, double tolerance,
                                   double to_beat);
  void WeighBelow(Codes codes, const Histograms::Feature& histogram, int edge, ClassWeights& left);
  void ReadValues(const Histograms::Feature& histogram, uint32_t value_count);
  void CountValues(Codes codes, uint32_t value_count);
  void ReadMissing(const Histograms::Feature& histogram);
  void SubtractMissing();
  void ReserveBranches(size_t count);
  void SetSides(const ClassWeights& left);

  const Fold* fold_ = nullptr;
  const NodeRows& node_;
  const Histograms& histograms_;
  RowSorter sorter_;
  bool sorter_has_all_ = false;
  CutScanner cut_scanner_;

  ClassWeights known_;
  ClassWeights missing_;
  Weight missing_weight_ = 0;
  std::span<const Entry> sorted_;
  CutRange range_ = {};
  uint32_t left_count_ = 0;
  size_t branch_count_ = 0;
  std::vector<uint32_t> branch_values_;
  std::vector<Weight> counts_;
  // For each nominal value, its branch's index plus one. All are zero between scans.
  std::vector<uint32_t> branch_of_value_;
};

}  // namespace forewarn
