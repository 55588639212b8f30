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
  enum Side : uint8_t { kLeft, kRight, kUnknown };

  Side SideOf(std::span<const Column> features, Row row) const {
    if (!feature) return kUnknown;
    const Column& column = features[*feature];
    const uint32_t code = column.codes()[row];
    if (code == kMissing) return kUnknown;
    return static_cast<Side>(column.numeric() ? column.numbers()[code] > highest_left
                                              : code != left_value);
  }

  // Unset if no feature divides the rows.
  std::optional<uint32_t> feature;
  // The numbers up to this go left, or else this one nominal value does.
  double highest_left = 0;
  uint32_t left_value = 0;
  std::array<std::vector<double>, 3> class_weights;
  std::array<uint8_t, 3> majority = {};
  // 0 for a stump that answers alone.
  double vote = 0;
};

struct BoostedStumps : Model {
  Predictions Predict(TestRows test, const FitOptions& options) const override {
    const Stump& first = stumps.front();
    ClassScores scores(test.rows.size(), first.class_weights[0].size());
    for (const Stump& stump : stumps) {
      for (size_t i = 0; i < test.rows.size(); ++i) {
        const Stump::Side side = stump.SideOf(test.features, test.rows[i]);
        if (stump.vote == 0) {
          std::ranges::copy(stump.class_weights[side], scores.of(i).begin());
        } else {
          scores.of(i)[stump.majority[side]] += stump.vote;
        }
      }
    }
    return first.vote == 0 ? scores.Publish(options, 0) : scores.PublishLogarithms(options);
  }

  size_t MemoryBytes() const override { return BytesOf(stumps); }

  std::vector<Stump> stumps;
};

class AdaBoost : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) override {
    fold_ = &fold;
    scanner_.SetFold(fold);
    WeighByClass(fold, rows_);
    weights_.assign(rows_.size(), 1.0 / static_cast<double>(rows_.size()));
    auto model = std::make_unique<BoostedStumps>();
    for (int round = 0; round < kRoundCount && !options.stop.stop_requested(); ++round) {
      ChooseQuestion();
      CountSides();
      double error = 0;
      for (size_t i = 0; i < rows_.size(); ++i) error += IsWrong(i) ? weights_[i] : 0;
      if (error < kEpsilon || error > 0.5 - kEpsilon) {
        // The stump is perfect or no better than chance. It is used only if it is the first.
        if (round == 0) model->stumps.push_back(stump_);
        break;
      }
      model->stumps.emplace_back(stump_).vote = std::log((1 - error) / error);
      Reweigh(error);
    }
    return model;
  }

 private:
  bool IsWrong(size_t i) const { return stump_.majority[sides_[i]] != fold_->label(rows_[i].row); }

  // Gives the misclassified rows half of the total weight. In fixed point that total is about 2^30,
  // which histograms can count exactly.
  void Reweigh(double error) {
    const std::array<double, 2> factors = {0.5 / (1 - error), 0.5 / error};
    for (size_t i = 0; i < rows_.size(); ++i) {
      weights_[i] *= factors[IsWrong(i)];
      rows_[i].weight = static_cast<uint32_t>(weights_[i] * 0x1p30) + 1;
    }
  }

  void ChooseQuestion() {
    stump_.feature.reset();
    if (scanner_.SetNode(rows_).IsPure()) return;
    const std::optional<Candidate> best =
        scanner_.Best(fold_->all_features(), SplitScanner::Criterion::kStump);
    if (!best) return;
    const Question question = scanner_.MakeQuestion(*best, MidpointGoes::kLeft);
    stump_.feature = question.feature;
    stump_.highest_left = question.highest_left;
    stump_.left_value = best->threshold;
  }

  // Counts the class weights on each side. If no row lacks the value, the kUnknown side takes the
  // weights of all rows. Any other empty side takes those of the kUnknown side.
  void CountSides() {
    auto& sides = stump_.class_weights;
    for (std::vector<double>& side : sides) side.assign(fold_->class_count(), 0);
    sides_.resize(rows_.size());
    for (size_t i = 0; i < rows_.size(); ++i) {
      sides_[i] = stump_.SideOf(fold_->features(), rows_[i].row);
      sides[sides_[i]][fold_->label(rows_[i].row)] += weights_[i];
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
  Stump stump_;
  std::vector<WeightedRow> rows_;
  std::vector<Stump::Side> sides_;
  // The rows' exact weights, which sum to 1.
  std::vector<double> weights_;
};

}  // namespace

std::unique_ptr<Learner> MakeAdaBoost() { return std::make_unique<AdaBoost>(); }

}  // namespace forewarn
