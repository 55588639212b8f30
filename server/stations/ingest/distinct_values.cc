#include "server/stations/ingest/distinct_values.h"

#include <fmt/format.h>

#include "proto/limits.h"
#include "proto/rules.h"
#include "server/stations/ingest/rejection.h"
#include "storage/samples.h"

namespace forewarn {

DistinctValues::DistinctValues(Sql& sql, StationRow& station)
    : sql_(sql), station_(station), labels_(ReadLabels(sql, station.id)) {
  for (const std::string& label : labels_) label_changes_[label] = 0;
}

std::optional<v1::Rejection> DistinctValues::Admit(const v1::Sample& sample) {
  const bool new_label = !label_changes_.contains(sample.label());
  if (new_label && labels_.size() >= kMaxLabels) {
    return MakeRejection(v1::REJECTION_CODE_TOO_MANY_LABELS,
                         fmt::format("its label {} is new, and the limit is {} labels",
                                     Quoted(sample.label()), kMaxLabels));
  }
  known_values_.resize(sample.categories_size());
  std::vector<int> new_values;
  for (int i = 0; i < sample.categories_size(); ++i) {
    const std::string& value = sample.categories(i);
    if (value.empty() || known_values_[i].contains(value)) continue;
    if (HasNominalValue(sql_, station_.id, i, value)) {
      known_values_[i].insert(value);
    } else {
      new_values.push_back(i);
    }
  }
  if (station_.nominal_value_count + new_values.size() > kMaxNominalValues) {
    return MakeRejection(
        v1::REJECTION_CODE_TOO_MANY_NOMINAL_VALUES,
        fmt::format("its value {} is new, and the limit is {} distinct nominal values",
                    Quoted(sample.categories(new_values.back())), kMaxNominalValues));
  }
  for (const int i : new_values) InsertNominalValue(sql_, station_.id, i, sample.categories(i));
  station_.nominal_value_count += static_cast<int>(new_values.size());
  if (new_label) labels_.push_back(sample.label());
  ++label_changes_[sample.label()];
  return std::nullopt;
}

void DistinctValues::Save() {
  for (const std::string& label : labels_) {
    const int change = std::exchange(label_changes_[label], 0);
    if (change != 0) AddToLabelCount(sql_, station_.id, label, change);
  }
}

}  // namespace forewarn
