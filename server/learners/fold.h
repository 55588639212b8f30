#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/entropy.h"
#include "server/learners/simd/probe_grids.h"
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
    // Squares of the result can be summed in a float.
    constexpr double kFarthest = 1e15;
    if (half_range_ == 0) return 0;
    return std::clamp((number / 2 - half_lowest_) / half_range_, -kFarthest, kFarthest);
  }

 private:
  double half_lowest_ = 0;
  double half_range_ = 0;
};

// A table seen as training rows and test rows, with what all learners derive from that. It copies
// no values and shows no test labels. It belongs to one thread, and the table must outlive it.
class Fold {
 public:
  explicit Fold(const Table& table);

  // Moves on to other rows, keeping the buffers. The lists must stay alive, and be disjoint or, to
  // measure a training error, equal.
  void Reset(std::span<const Row> train, std::span<const Row> test);

  std::span<const Column> features() const { return table_.features(); }
  uint32_t feature_count() const { return features().size(); }
  uint32_t table_rows() const { return table_.row_count(); }
  uint32_t class_count() const { return table_.class_count(); }

  // 0, 1, 2 and so on, for each feature.
  std::span<const uint32_t> all_features() const { return all_features_; }

  std::span<const Row> train() const { return train_; }
  std::span<const Row> test() const { return test_; }

  // Places in train(), by class.
  std::span<const uint32_t> class_order() const { return class_order_; }

  // A training row's class. All other rows have one and the same label.
  uint8_t label(Row row) const { return labels_[row]; }

  // A row's place in train() or test().
  uint32_t index(Row row) const { return indexes_[row]; }

  // Training rows per class.
  std::span<const uint32_t> class_sizes() const { return class_sizes_; }

  // The training rows that have a value for a numeric feature, by ascending value.
  std::span<const Row> SortedTrain(uint32_t feature) const;

  UnitScale Scale(uint32_t feature) const;

  const ProbeGrids& grids() const { return grids_; }
  const EntropyTable& entropy() const { return entropy_; }

 private:
  static constexpr uint8_t kNotTraining = 0xff;

  const Table& table_;
  ProbeGrids grids_;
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
};

// Replaces `weighted` with the rows, each counting once.
void WeighEqually(std::span<const Row> rows, std::vector<WeightedRow>& weighted);

// Likewise with the training rows, ordered by class.
void WeighByClass(const Fold& fold, std::vector<WeightedRow>& weighted);

// Replaces `weighted` with the training rows that were drawn, `draws` counting by Fold::index.
// They come ordered by class.
void WeighByDraws(const Fold& fold, std::span<const uint32_t> draws,
                  std::vector<WeightedRow>& weighted);

}  // namespace forewarn
