#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/learners/fold.h"
#include "server/learners/node_rows.h"
#include "server/learners/simd/histograms.h"
#include "server/learners/thresholds.h"
#include "server/learners/trees/branches.h"
#include "server/learners/trees/feature_scan.h"
#include "server/learners/trees/split_bounds.h"

namespace forewarn {

// Examines the ways to split one tree node, for every tree learner.
class SplitScanner {
 public:
  // The fold must outlive its use.
  void SetFold(const Fold& fold);

  // The rows must be ordered by class, and stay in place while the node is used.
  const NodeRows& SetNode(std::span<const WeightedRow> rows) {
    node_.Set(rows, [this](Row row) { return fold_->label(row); });
    scan_.ForgetRows();
    return node_;
  }

  enum class Criterion {
    // Rows without a value are spread over the branches in proportion. The split must gain.
    kGain,
    // Rows without a value form a third branch. A nominal feature sets one value against the rest.
    kStump,
  };

  // The split with the least entropy. Ties go to the feature that comes first in the table. The
  // result's `entropy` is not always filled in.
  std::optional<Candidate> Best(std::span<const uint32_t> features, Criterion criterion);

  // Whether the node's rows have two different values of the feature. This is far quicker to find
  // out than that Best has no split to offer.
  bool Varies(uint32_t feature) const;

  // Calls visit(candidate, scan) for each feature's best split, in the table's order.
  template <typename Visit>
  void ForEachCandidate(const FeatureScan::CutRules& rules, Visit visit) {
    const Histograms::Feature* histogram = histograms_.Count(node_, nominal_features_).data();
    for (const uint32_t feature : fold_->all_features()) {
      const std::optional<Candidate> candidate = fold_->features()[feature].numeric()
                                                     ? scan_.AllCuts(feature, rules)
                                                     : scan_.Values(feature, *histogram++);
      if (candidate) visit(*candidate, scan_);
    }
  }

  // The candidate's question, with a numeric threshold midway between two of the node's values.
  Question MakeQuestion(const Candidate& candidate, MidpointGoes side) const;

 private:
  std::optional<Candidate> SeparateTwoRows(std::span<const uint32_t> features) const;
  std::optional<Candidate> Scan(uint32_t feature, const Histograms::Feature& histogram,
                                const SplitBounds::Bounds& bounds, double to_beat);
  double SpreadEntropy() const;
  void ChooseStumpValue(Candidate& candidate) const;

  const Fold* fold_ = nullptr;
  std::vector<uint32_t> nominal_features_;
  NodeRows node_;
  Histograms histograms_;
  SplitBounds bounds_;
  // For one feature at a time, where `bounds_` has the rows without a value spread.
  SplitBounds known_bounds_;
  FeatureScan scan_{node_, histograms_};
};

}  // namespace forewarn
