#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/learners/fold.h"
#include "server/learners/node_rows.h"
#include "server/learners/simd/probes.h"
#include "server/learners/thresholds.h"
#include "server/learners/trees/branches.h"
#include "server/learners/trees/feature_scan.h"
#include "server/learners/trees/split_screen.h"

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
    // They form a third branch, and a nominal feature sets one value against the rest.
    kStump,
  };

  // The split with the least entropy; ties go to the feature that comes first in the table. The
  // candidate's own entropy is not to be relied on.
  std::optional<Candidate> Best(std::span<const uint32_t> features, Criterion criterion);

  // Calls visit(candidate, scan) for each feature's best split, in the table's order.
  template <typename Visit>
  void ForEachCandidate(const FeatureScan::CutRules& rules, Visit visit) {
    const Probes::Feature* probed = probes_.Count(node_, nominal_features_).data();
    for (const uint32_t feature : fold_->all_features()) {
      const std::optional<Candidate> candidate = fold_->features()[feature].numeric()
                                                     ? scan_.AllCuts(feature, rules)
                                                     : scan_.Values(feature, *probed++);
      if (candidate) visit(*candidate, scan_);
    }
  }

  // The candidate's question, with a numeric threshold midway between two of the node's values.
  Question Ask(const Candidate& candidate, MidpointGoes side) const;

 private:
  std::optional<Candidate> FindFlawless(std::span<const uint32_t> features) const;
  std::optional<Candidate> Scan(uint32_t feature, const Probes::Feature& probed,
                                const SplitScreen::Reading& reading, double bar);
  double SpreadEntropy() const;
  void ChooseStumpValue(Candidate& candidate) const;

  const Fold* fold_ = nullptr;
  std::vector<uint32_t> nominal_features_;
  NodeRows node_;
  Probes probes_;
  SplitScreen screen_;
  FeatureScan scan_{node_, probes_};
};

}  // namespace forewarn
