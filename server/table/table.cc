#include "server/table/table.h"

#include "forewarn/v1/sample.pb.h"
#include "proto/origin.h"

namespace forewarn {

Table::Table(std::span<const v1::Feature> features) {
  features_.reserve(features.size());
  for (const v1::Feature& feature : features) {
    features_.emplace_back(feature.name(), feature.type() == v1::FEATURE_TYPE_NUMERIC);
  }
}

void Table::Append(std::span<const v1::Sample> samples) {
  std::vector<double> numbers(samples.size());
  int number_index = 0;
  int category_index = 0;
  for (Column& column : features_) {
    if (column.numeric()) {
      for (size_t i = 0; i < samples.size(); ++i) numbers[i] = samples[i].numbers(number_index);
      column.AppendNumbers(numbers);
      ++number_index;
    } else {
      for (const v1::Sample& sample : samples) {
        column.AppendCategory(sample.categories(category_index));
      }
      ++category_index;
    }
  }
  for (const v1::Sample& sample : samples) {
    ids_.push_back(sample.id());
    origins_.push_back(sample.origin());
    labels_.AppendCategory(sample.label());
    parts_.AppendCategory(sample.part());
    operators_.AppendCategory(sample.operator_());
    lots_.AppendCategory(sample.lot());
  }
}

bool Table::is_picked(Row row) const { return IsPicked(origins_[row]); }

Table Table::Select(std::span<const Row> rows) const {
  Table selected(std::span<const v1::Feature>{});
  for (const Column& column : features_) selected.features_.push_back(column.Select(rows));
  for (const Row row : rows) {
    selected.ids_.push_back(ids_[row]);
    selected.origins_.push_back(origins_[row]);
  }
  selected.labels_ = labels_.Select(rows, /*keep_codes=*/true);
  selected.parts_ = parts_.Select(rows);
  selected.operators_ = operators_.Select(rows);
  selected.lots_ = lots_.Select(rows);
  return selected;
}

size_t Table::MemoryBytes() const {
  size_t bytes =
      labels_.MemoryBytes() + parts_.MemoryBytes() + operators_.MemoryBytes() + lots_.MemoryBytes();
  for (const Column& column : features_) bytes += column.MemoryBytes();
  for (const std::string& id : ids_) bytes += sizeof(std::string) + id.size();
  return bytes;
}

}  // namespace forewarn
