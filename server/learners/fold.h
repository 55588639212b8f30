#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/learners/code_tiles.h"
#include "server/learners/entropy.h"
#include "server/learners/learner.h"
#include "server/learners/simd/bin_edges.h"
#include "server/learners/weight.h"
#include "server/table/table.h"

namespace forewarn {

// Maps a numeric feature's training values onto [0, 1]. A constant feature maps everything to 0.
class UnitScale {
 public:
  UnitScale() = default;
  // Halving first keeps the widest range of doubles finite.
  UnitScale(double lowest, double highest)
      : half_lowest_(lowest / 2), half_range_(highest / 2 - lowest / 2) {}

  double operator()(double number) const {
    // The result is clamped so that a sum of its squares fits in a float.
    constexpr double kFarthest = 1e15;
    if (half_range_ == 0) return 0;
    return std::clamp((number / 2 - half_lowest_) / half_range_, -kFarthest, kFarthest);
  }

 private:
  double half_lowest_ = 0;
  double half_range_ = 0;
};

// A cut that the discretiser made in a numeric feature.
struct IntervalCut {
  // The highest number below it.
  double threshold;
  // Whether it, and each cut that it follows from, also pays the higher of the two costs.
  bool pays_for_rows;
};

// A table divided into training rows and test rows, with the derived data that the learners share.
// It hides the test labels. It belongs to one thread, and the table must
// outlive it.
class Fold {
 public:
  explicit Fold(const Table& table);

  // Switches to other rows, keeping the buffers. The two lists must outlive their use. They must be
  // disjoint or, to measure a training error, equal.
  void Reset(std::span<const Row> train, std::span<const Row> test);

  std::span<const Column> features() const { return table_.features(); }
  uint32_t feature_count() const { return features().size(); }
  uint32_t table_rows() const { return table_.row_count(); }
  uint32_t class_count() const { return table_.class_count(); }

  // The same as the column's codes, but quicker to read for a few scattered rows.
  Codes codes(uint32_t feature) const { return code_tiles_[feature]; }

  // Every feature's index, ascending.
  std::span<const uint32_t> all_features() const { return all_features_; }

  std::span<const Row> train() const { return train_; }
  std::span<const Row> test() const { return test_; }
  TestRows test_rows() const { return {features(), test_}; }

  // Indexes into train(), sorted by class.
  std::span<const uint32_t> class_order() const { return class_order_; }

  // A training row's class. Any other row gives kNotTraining.
  uint8_t label(Row row) const { return labels_[row]; }

  // A row's index in train() or test().
  uint32_t index(Row row) const { return indexes_[row]; }

  // Training rows per class.
  std::span<const uint32_t> class_sizes() const { return class_sizes_; }

  // The training rows that have a value for a numeric feature, by ascending value.
  std::span<const Row> SortedTrain(uint32_t feature) const;

  UnitScale Scale(uint32_t feature) const;

  // Where the discretiser keeps a feature's cuts for the next learner, until the rows change.
  std::optional<std::vector<IntervalCut>>& interval_cuts(uint32_t feature) const {
    return interval_cuts_[feature];
  }

  const BinEdges& bin_edges() const { return bin_edges_; }
  const EntropyTable& entropy() const { return entropy_; }

 private:
  static constexpr uint8_t kNotTraining = 0xff;

  const Table& table_;
  BinEdges bin_edges_;
  CodeTiles code_tiles_;
  std::span<const Row> train_;
  std::span<const Row> test_;
  std::vector<uint32_t> all_features_;
  std::vector<uint8_t> labels_;
  std::vector<uint32_t> indexes_;
  std::vector<uint32_t> class_sizes_;
  std::vector<uint32_t> class_order_;
  EntropyTable entropy_;
  // Filled on first use.
  mutable std::vector<std::vector<Row>> sorted_train_;
  mutable std::vector<bool> is_sorted_;
  mutable std::vector<std::optional<std::vector<IntervalCut>>> interval_cuts_;
};

// Replaces `weighted` with the rows, each counting once.
void WeighEqually(std::span<const Row> rows, std::vector<WeightedRow>& weighted);

// Replaces `weighted` with the training rows, each counting once, ordered by class.
void WeighByClass(const Fold& fold, std::vector<WeightedRow>& weighted);

// Replaces `weighted` with a bootstrap sample, ordered by class. `draws` says how often each
// training row was drawn, by Fold::index.
void WeighByDraws(const Fold& fold, std::span<const uint32_t> draws,
                  std::vector<WeightedRow>& weighted);

}  // namespace forewarn
