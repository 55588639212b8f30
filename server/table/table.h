#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "server/table/column.h"

namespace forewarn {
namespace v1 {
class Feature;
class Sample;
enum Origin : int;
}  // namespace v1

// Learners keep a class in a byte.
inline constexpr uint32_t kMaxClasses = 128;

// A station's samples as columns. It grows between checkpoints without sorting again, and is the
// same however its rows were batched. Any number of threads may read it while none appends.
class Table {
 public:
  explicit Table(std::span<const v1::Feature> features);

  // The samples must be valid: a value for each feature, none infinite, a label, and no more than
  // kMaxClasses labels in the whole table.
  void Append(std::span<const v1::Sample> samples);

  // A table of only these rows, with the same classes.
  Table Select(std::span<const Row> rows) const;

  uint32_t row_count() const { return ids_.size(); }
  uint32_t class_count() const { return labels_.cardinality(); }

  std::span<const Column> features() const { return features_; }
  std::span<const std::string> ids() const { return ids_; }
  std::span<const v1::Origin> origins() const { return origins_; }
  // Whether the row only trains.
  bool is_picked(Row row) const;

  // Nominal columns. A label's code is its class.
  const Column& labels() const { return labels_; }
  const Column& parts() const { return parts_; }
  const Column& operators() const { return operators_; }
  const Column& lots() const { return lots_; }

  // An estimate, for memory budgets.
  size_t MemoryBytes() const;

 private:
  std::vector<Column> features_;
  std::vector<std::string> ids_;
  std::vector<v1::Origin> origins_;
  Column labels_{"label", /*numeric=*/false};
  Column parts_{"part", /*numeric=*/false};
  Column operators_{"operator", /*numeric=*/false};
  Column lots_{"lot", /*numeric=*/false};
};

}  // namespace forewarn
