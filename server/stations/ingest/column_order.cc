#include "server/stations/ingest/column_order.h"

#include <cmath>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "common/invalid.h"
#include "common/status_macros.h"

namespace forewarn {
namespace {

constexpr int kLeftOut = -1;

// For each of the station's columns of one type, its place in the batch or kLeftOut. Empty if they
// agree.
absl::StatusOr<std::vector<int>> MatchColumns(const std::vector<std::string>& expected,
                                              const std::vector<bool>& late,
                                              const std::vector<std::string>& given,
                                              const char* type) {
  if (given == expected) return std::vector<int>();
  const absl::flat_hash_set<absl::string_view> known(expected.begin(), expected.end());
  absl::flat_hash_map<absl::string_view, int> places;
  for (const std::string& name : given) {
    if (!known.contains(name)) {
      return Invalid("the station has no {} feature {}; UpdateStation can add features", type,
                     Quoted(name));
    }
    if (!places.try_emplace(name, places.size()).second) {
      return Invalid("the batch names {} twice", Quoted(name));
    }
  }
  std::vector<int> order;
  for (const std::string& name : expected) {
    const auto place = places.find(name);
    if (place == places.end() && !late[order.size()]) {
      return Invalid("the batch lacks the station's {} feature {}", type, Quoted(name));
    }
    order.push_back(place == places.end() ? kLeftOut : place->second);
  }
  return order;
}

template <typename Values>
void Reorder(const std::vector<int>& order, const typename Values::value_type& missing,
             Values& values) {
  if (order.empty()) return;
  Values reordered;
  reordered.Reserve(values.size());
  for (const int place : order) {
    if (place == kLeftOut) {
      *reordered.Add() = missing;
    } else {
      *reordered.Add() = std::move(values[place]);
    }
  }
  values.Swap(&reordered);
}

}  // namespace

absl::StatusOr<ColumnOrder> ColumnOrder::Of(std::span<const v1::Feature> features,
                                            const v1::Batch& batch) {
  const Columns expected = Columns::Of(features);
  const Columns named{{batch.numeric_features().begin(), batch.numeric_features().end()},
                      {batch.nominal_features().begin(), batch.nominal_features().end()}};
  ColumnOrder order(features);
  order.by_position_ = named.numeric.empty() && named.nominal.empty();
  order.given_ = order.by_position_ ? expected : named;
  FOREWARN_ASSIGN_OR_RETURN(order.numbers_, MatchColumns(expected.numeric, order.late_.numbers(),
                                                         order.given_.numeric, "numeric"));
  FOREWARN_ASSIGN_OR_RETURN(
      order.categories_,
      MatchColumns(expected.nominal, order.late_.categories(), order.given_.nominal, "nominal"));
  return order;
}

absl::Status ColumnOrder::Arrange(RowCheck check, v1::Sample& sample) const {
  if (by_position_) late_.Pad(sample);
  FOREWARN_RETURN_IF_ERROR(check(given_, sample));
  Reorder(numbers_, NAN, *sample.mutable_numbers());
  Reorder(categories_, "", *sample.mutable_categories());
  return absl::OkStatus();
}

}  // namespace forewarn
