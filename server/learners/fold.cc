#include "server/learners/fold.h"

#include <numeric>

namespace forewarn {

Fold::Fold(const Table& table)
    : table_(table),
      bin_edges_(table),
      code_tiles_(table.features()),
      all_features_(table.features().size()),
      indexes_(table.row_count()),
      sorted_train_(table.features().size()) {
  std::iota(all_features_.begin(), all_features_.end(), 0);
}

void Fold::Reset(std::span<const Row> train, std::span<const Row> test) {
  train_ = train;
  test_ = test;
  labels_.assign(table_.row_count(), kNotTraining);
  class_sizes_.assign(class_count(), 0);
  for (uint32_t i = 0; i < train.size(); ++i) {
    labels_[train[i]] = table_.labels().codes()[train[i]];
    ++class_sizes_[labels_[train[i]]];
    indexes_[train[i]] = i;
  }
  for (uint32_t i = 0; i < test.size(); ++i) indexes_[test[i]] = i;
  std::vector<uint32_t> next(class_count());
  std::exclusive_scan(class_sizes_.begin(), class_sizes_.end(), next.begin(), 0U);
  class_order_.resize(train.size());
  for (uint32_t i = 0; i < train.size(); ++i) class_order_[next[labels_[train[i]]]++] = i;
  // The forest can count each row twice. However few the rows, AdaBoost's weights can add up to as
  // much as a WeightedRow can hold.
  entropy_.Cover(std::max<size_t>(2 * train.size(), 512));
  is_sorted_.assign(feature_count(), false);
  interval_cuts_.assign(feature_count(), std::nullopt);
}

std::span<const Row> Fold::SortedTrain(uint32_t feature) const {
  std::vector<Row>& sorted = sorted_train_[feature];
  if (!is_sorted_[feature]) {
    is_sorted_[feature] = true;
    sorted.resize(train_.size() + 1);
    size_t count = 0;
    for (const Row row : features()[feature].sorted_rows()) {
      sorted[count] = row;
      count += labels_[row] != kNotTraining;
    }
    sorted.resize(count);
  }
  return sorted;
}

UnitScale Fold::Scale(uint32_t feature) const {
  const Column& column = features()[feature];
  const auto rows = column.sorted_rows();
  const auto is_training = [this](Row row) { return labels_[row] != kNotTraining; };
  const auto lowest = std::find_if(rows.begin(), rows.end(), is_training);
  if (lowest == rows.end()) return {};
  const auto highest = std::find_if(rows.rbegin(), rows.rend(), is_training);
  return {column.numbers()[column.codes()[*lowest]], column.numbers()[column.codes()[*highest]]};
}

void WeighEqually(std::span<const Row> rows, std::vector<WeightedRow>& weighted) {
  weighted.resize(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) weighted[i] = {rows[i], kOneRow};
}

void WeighByClass(const Fold& fold, std::vector<WeightedRow>& weighted) {
  weighted.clear();
  for (const uint32_t i : fold.class_order()) weighted.push_back({fold.train()[i], kOneRow});
}

void WeighByDraws(const Fold& fold, std::span<const uint32_t> draws,
                  std::vector<WeightedRow>& weighted) {
  weighted.resize(draws.size());
  size_t count = 0;
  for (const uint32_t i : fold.class_order()) {
    weighted[count] = {fold.train()[i], draws[i] << kWeightBits};
    count += draws[i] > 0;
  }
  weighted.resize(count);
}

}  // namespace forewarn
