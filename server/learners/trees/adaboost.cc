// AdaBoost.M1 (Freund and Schapire 1996): up to ten rounds of reweighted decision stumps (Iba and
// Langley 1992).

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "server/learners/class_scores.h"
#include "server/learners/makers.h"
#include "server/learners/trees/split_scanner.h"

namespace forewarn {
namespace {

constexpr int kRoundCount = 10;

struct Stump {
  enum Side { kLeft, kRight, kUnknown };

  Side SideOf(Row row) const {
    if (column == nullptr) return kUnknown;
    const uint32_t code = column->codes()[row];
    const bool right = column->numeric() ? code >= threshold_or_value : code != threshold_or_value;
    return static_cast<Side>(right + (code == kMissing));
  }

  uint8_t Classify(Row row) const { return majority[SideOf(row)]; }

  // Null if no feature divides the rows.
  const Column* column = nullptr;
  // The numeric codes below this go left, or else this one nominal value does.
  uint32_t threshold_or_value = 0;
  std::array<std::vector<double>, 3> class_weights;
  std::array<uint8_t, 3> majority = {};
};

class AdaBoost : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    fold_ = &fold;
    scanner_.SetFold(fold);
    scores_.Reset(fold);
    WeighByClass(fold, rows_);
    weights_.assign(rows_.size(), 1.0 / static_cast<double>(rows_.size()));
    for (int round = 0; round < kRoundCount && !options.stop.stop_requested(); ++round) {
      ChooseQuestion();
      CountSides();
      double error = 0;
      for (size_t i = 0; i < rows_.size(); ++i) error += IsWrong(rows_[i].row) ? weights_[i] : 0;
      if (error < kEpsilon || error > 0.5 - kEpsilon) {
        // The stump is perfect or no better than chance. It is used only if it is the first.
        if (round > 0) break;
        for (size_t i = 0; i < fold.test().size(); ++i) {
          std::ranges::copy(stump_.class_weights[stump_.SideOf(fold.test()[i])],
                            scores_.of(i).begin());
        }
        scores_.Publish(options, 0, predictions);
        return;
      }
      const double vote = std::log((1 - error) / error);
      for (size_t i = 0; i < fold.test().size(); ++i) {
        scores_.of(i)[stump_.Classify(fold.test()[i])] += vote;
      }
      Reweigh(error);
    }
    scores_.PublishLogarithms(options, predictions);
  }

 private:
  bool IsWrong(Row row) const { return stump_.Classify(row) != fold_->label(row); }

  // Gives the misclassified rows half of the total weight. In fixed point that total is about 2^30,
  // which histograms can count exactly.
  void Reweigh(double error) {
    const std::array<double, 2> factors = {0.5 / (1 - error), 0.5 / error};
    for (size_t i = 0; i < rows_.size(); ++i) {
      weights_[i] *= factors[IsWrong(rows_[i].row)];
      rows_[i].weight = static_cast<uint32_t>(weights_[i] * 0x1p30) + 1;
    }
  }

  void ChooseQuestion() {
    stump_.column = nullptr;
    if (scanner_.SetNode(rows_).IsPure()) return;
    const std::optional<Candidate> best =
        scanner_.Best(fold_->all_features(), SplitScanner::Criterion::kStump);
    if (!best) return;
    const Question question = scanner_.MakeQuestion(*best, MidpointGoes::kLeft);
    stump_.column = question.column;
    stump_.threshold_or_value = question.column->numeric() ? question.threshold : best->threshold;
  }

  // Counts the class weights on each side. If no row lacks the value, the kUnknown side takes the
  // weights of all rows. Any other empty side takes those of the kUnknown side.
  void CountSides() {
    auto& sides = stump_.class_weights;
    for (std::vector<double>& side : sides) side.assign(fold_->class_count(), 0);
    for (size_t i = 0; i < rows_.size(); ++i) {
      sides[stump_.SideOf(rows_[i].row)][fold_->label(rows_[i].row)] += weights_[i];
    }
    if (std::ranges::max(sides[Stump::kUnknown]) == 0) {
      std::ranges::transform(sides[Stump::kLeft], sides[Stump::kRight],
                             sides[Stump::kUnknown].begin(), std::plus());
    }
    for (size_t side = 0; side < sides.size(); ++side) {
      if (std::ranges::max(sides[side]) == 0) sides[side] = sides[Stump::kUnknown];
      stump_.majority[side] = Majority(sides[side]);
    }
  }

  const Fold* fold_ = nullptr;
  SplitScanner scanner_;
  ClassScores scores_;
  Stump stump_;
  std::vector<WeightedRow> rows_;
  // The rows' exact weights, which sum to 1.
  std::vector<double> weights_;
};

}  // namespace

std::unique_ptr<Learner> MakeAdaBoost() { return std::make_unique<AdaBoost>(); }

}  // namespace forewarn
