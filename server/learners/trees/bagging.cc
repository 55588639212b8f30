// Bagging (Breiman 1996) of ten trees with reduced-error pruning (Quinlan 1987).

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "common/random.h"
#include "server/learners/makers.h"
#include "server/learners/trees/split_scanner.h"
#include "server/learners/trees/tree.h"

namespace forewarn {
namespace {

constexpr int kBaggedTreeCount = 10;
constexpr uint32_t kRowsPerPruningRow = 3;
constexpr Weight kMinLeafWeight = 2 * kOneRow;

class Bagging : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) override {
    fold_ = &fold;
    options_ = &options;
    scanner_.SetFold(fold);
    auto model = std::make_unique<TreeModel>();
    model->class_count = fold.class_count();
    for (int tree = 0; tree < kBaggedTreeCount; ++tree) {
      Random random(DeriveSeed(options.seed, tree));
      DrawBag(random);
      tree_.Reset(fold);
      Grow(Tree::kRoot, random.Next(), growing_rows_, pruning_rows_, /*parent_majority=*/0);
      model->trees.push_back(tree_.Store());
    }
    return model;
  }

 private:
  // Draws a bootstrap sample, and sets a third of it aside for pruning, stratified by class.
  void DrawBag(Random& random) {
    const std::span<const Row> train = fold_->train();
    if (train.size() < kRowsPerPruningRow) {
      WeighByClass(*fold_, growing_rows_);
      pruning_rows_.clear();
      return;
    }
    bag_.resize(train.size());
    next_of_class_.assign(fold_->class_count(), 0);
    for (uint32_t& index : bag_) {
      index = random.Below(train.size());
      ++next_of_class_[fold_->label(train[index])];
    }
    std::exclusive_scan(next_of_class_.begin(), next_of_class_.end(), next_of_class_.begin(), 0U);
    growing_draws_.assign(train.size(), 0);
    pruning_draws_.assign(train.size(), 0);
    for (const uint32_t index : bag_) {
      const bool prunes = next_of_class_[fold_->label(train[index])]++ % kRowsPerPruningRow == 0;
      pruning_draws_[index] += prunes;
      growing_draws_[index] += !prunes;
    }
    WeighByDraws(*fold_, growing_draws_, growing_rows_);
    WeighByDraws(*fold_, pruning_draws_, pruning_rows_);
  }

  // Grows and prunes in one pass, and returns the errors on the pruning rows. A subtree survives
  // only if it makes fewer of them than a leaf would, so growth ends once it has made as many.
  Weight Grow(uint32_t id, uint64_t seed, std::span<WeightedRow> growing,
              std::span<WeightedRow> pruning, uint8_t parent_majority) {
    tree_.Count(id, growing);
    const uint8_t majority = growing.empty() ? parent_majority : Majority(tree_.class_weights(id));
    tree_.Count(id, pruning);
    Weight leaf_errors = 0;
    for (const WeightedRow& row : pruning) {
      leaf_errors += fold_->label(row.row) == majority ? 0 : row.weight;
    }
    if (leaf_errors < kWeightEpsilon || options_->stop.stop_requested()) return leaf_errors;

    const NodeRows& node = scanner_.SetNode(growing);
    const Weight weight = node.weight();
    if (!WeighsAtLeast(weight, 2 * kMinLeafWeight) || node.IsPure()) return leaf_errors;
    const std::optional<Candidate> candidate =
        scanner_.Best(fold_->all_features(), SplitScanner::Criterion::kGain);
    if (!candidate) return leaf_errors;

    const Question question = scanner_.MakeQuestion(*candidate, MidpointGoes::kRight);
    const uint32_t first_child = tree_.Split(id, question);
    Branches growing_branches = tree_.Divide(id, growing);
    int big_branches = 0;
    for (uint32_t branch = 0; branch < question.branch_count(); ++branch) {
      const double share = tree_.node(first_child + branch).share = growing_branches.Share(branch);
      big_branches +=
          WeighsAtLeast(static_cast<Weight>(share * static_cast<double>(weight)), kMinLeafWeight);
    }
    Weight errors = big_branches < 2 ? leaf_errors : 0;
    Branches pruning_branches = tree_.Divide(id, pruning);
    for (uint32_t branch = 0;
         branch < question.branch_count() && !WeighsAtLeast(errors, leaf_errors); ++branch) {
      const ShareRange range = growing_branches.Range(branch);
      errors += Grow(first_child + branch, DeriveSeed(seed, branch),
                     growing_branches.Take(branch, range, Rounding::ForGrowing(seed)),
                     pruning_branches.Take(branch, range, Rounding::ForPruning(seed)), majority);
    }
    if (!WeighsAtLeast(errors, leaf_errors)) return errors;
    tree_.Unsplit(id);
    return leaf_errors;
  }

  const Fold* fold_ = nullptr;
  const FitOptions* options_ = nullptr;
  SplitScanner scanner_;
  Tree tree_;
  std::vector<uint32_t> bag_;
  std::vector<uint32_t> next_of_class_;
  std::vector<uint32_t> growing_draws_;
  std::vector<uint32_t> pruning_draws_;
  std::vector<WeightedRow> growing_rows_;
  std::vector<WeightedRow> pruning_rows_;
};

}  // namespace

std::unique_ptr<Learner> MakeBagging() { return std::make_unique<Bagging>(); }

}  // namespace forewarn
