// AdaBoost.M1 (Freund and Schapire 1996): up to ten rounds of reweighted decision stumps (Iba and
// Langley 1992).

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "server/learners/makers.h"
#include "server/learners/score_sheet.h"
#include "server/learners/split_scanner.h"

namespace forewarn {
namespace {

constexpr int kRoundCount = 10;

struct Stump {
  enum Side { kLeft, kRight, kUnknown };

  Side SideOf(Row row) const {
    if (column == nullptr) return kUnknown;
    const uint32_t code = column->codes()[row];
    const bool right = column->numeric() ? code >= limit_or_value : code != limit_or_value;
    return static_cast<Side>(right + (code == kMissing));
  }

  uint8_t Classify(Row row) const { return majority[SideOf(row)]; }

  // Null if no feature divides the rows.
  const Column* column = nullptr;
  // Left are the numeric codes below this, or this one nominal value.
  uint32_t limit_or_value = 0;
  std::array<std::vector<double>, 3> class_weights;
  std::array<uint8_t, 3> majority = {};
};

class AdaBoost : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    fold_ = &fold;
    sheet_.Reset(fold);
    WeighEqually(fold.train(), rows_);
    weights_.assign(rows_.size(), 1.0 / static_cast<double>(rows_.size()));
    for (int round = 0; round < kRoundCount && !options.stop.stop_requested(); ++round) {
      ChooseQuestion();
      CountSides();
      double error = 0;
      for (size_t i = 0; i < rows_.size(); ++i) error += IsWrong(rows_[i].row) ? weights_[i] : 0;
      if (error < kEpsilon || error > 0.5 - kEpsilon) {
        if (round > 0) break;
        for (size_t i = 0; i < fold.test().size(); ++i) {
          std::ranges::copy(stump_.class_weights[stump_.SideOf(fold.test()[i])],
                            sheet_.of(i).begin());
        }
        sheet_.Publish(options, 0, predictions);
        return;
      }
      const double vote = std::log((1 - error) / error);
      for (size_t i = 0; i < fold.test().size(); ++i) {
        sheet_.of(i)[stump_.Classify(fold.test()[i])] += vote;
      }
      Reweigh(error);
    }
    sheet_.PublishLogarithms(options, predictions);
  }

 private:
  bool IsWrong(Row row) const { return stump_.Classify(row) != fold_->label(row); }

  // The wrong rows get half of the weight. No row has more, so its fixed-point form cannot
  // overflow.
  void Reweigh(double error) {
    const std::array<double, 2> factors = {0.5 / (1 - error), 0.5 / error};
    for (size_t i = 0; i < rows_.size(); ++i) {
      weights_[i] *= factors[IsWrong(rows_[i].row)];
      rows_[i].weight = static_cast<uint32_t>(weights_[i] * 0x1p32) + 1;
    }
  }

  // The least entropy over the left, right and missing branches.
  void ChooseQuestion() {
    stump_.column = nullptr;
    scanner_.SetNode(*fold_, rows_);
    if (scanner_.IsPure()) return;
    const EntropyTable& table = fold_->entropy();
    double to_beat = std::numeric_limits<double>::infinity();
    for (uint32_t feature = 0; feature < fold_->feature_count(); ++feature) {
      const std::optional<Candidate> candidate = scanner_.Scan(feature, {});
      if (!candidate) continue;
      const Column& column = fold_->features()[feature];
      const double missing_entropy = table.Entropy(scanner_.missing());
      const auto consider = [&](double known_entropy, uint32_t limit_or_value) {
        if (known_entropy + missing_entropy >= to_beat) return;
        to_beat = known_entropy + missing_entropy - kNoise * InRows(scanner_.weight());
        stump_.column = &column;
        stump_.limit_or_value = limit_or_value;
      };
      if (column.numeric()) {
        consider(candidate->entropy, AskAtMidpoint(*fold_, *candidate, MidpointGoes::kLeft).limit);
        continue;
      }
      scanner_.ForEachBranch([&](uint32_t value, std::span<const Weight> weights) {
        std::array<Weight, kMaxClasses> rest;
        for (size_t i = 0; i < weights.size(); ++i) rest[i] = scanner_.known()[i] - weights[i];
        consider(table.Entropy(weights) + table.Entropy({rest.data(), weights.size()}), value);
      });
    }
  }

  // An empty missing branch stands for all rows, and any other empty branch for the missing one.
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
  ScoreSheet sheet_;
  Stump stump_;
  std::vector<WeightedRow> rows_;
  // The rows' exact weights, which sum to 1.
  std::vector<double> weights_;
};

}  // namespace

std::unique_ptr<Learner> MakeAdaBoost() { return std::make_unique<AdaBoost>(); }

}  // namespace forewarn
