#include "server/table/groups.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "server/table/exact_copies.h"
#include "server/table/lookup.h"
#include "server/table/near_copies.h"

namespace forewarn {
namespace {

// Union-find in which each set's root is its first row.
class RowSets {
 public:
  explicit RowSets(uint32_t row_count) : parents_(row_count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Row Find(Row row) {
    while (parents_[row] != row) row = parents_[row] = parents_[parents_[row]];
    return row;
  }

  void Join(Row first, Row second) {
    first = Find(first);
    second = Find(second);
    parents_[std::max(first, second)] = std::min(first, second);
  }

 private:
  std::vector<Row> parents_;
};

// A lot that leaves at most this share of the guess's errors was labelled as a whole.
constexpr double kLotErrorShare = 0.25;

void JoinEqual(const Column& column, RowSets& sets) {
  std::vector<Row> first_with(column.cardinality(), kMissing);
  for (Row row = 0; row < column.codes().size(); ++row) {
    const uint32_t code = column.codes()[row];
    if (code == kMissing) continue;
    first_with[code] = std::min(first_with[code], row);
    sets.Join(first_with[code], row);
  }
}

}  // namespace

bool IsLabelledByLot(const Table& table) {
  // Shots of one part agree anyway, so only the first counts.
  std::vector<bool> seen(table.parts().cardinality());
  std::vector<Row> rows;
  for (Row row = 0; row < table.row_count(); ++row) {
    const uint32_t part = table.parts().codes()[row];
    if (table.is_picked(row) || table.lots().codes()[row] == kMissing ||
        (part != kMissing && seen[part]))
      continue;
    if (part != kMissing) seen[part] = true;
    rows.push_back(row);
  }
  return LookupErrorShare(KeysOf(table.lots(), rows), KeysOf(table.labels(), rows)) <=
         kLotErrorShare;
}

std::vector<Row> FindGroups(const Table& table) {
  const std::vector<Row> originals = FindExactCopies(table);
  const std::vector<bool> repeats_previous = FindNearCopies(table);
  RowSets sets(table.row_count());
  JoinEqual(table.parts(), sets);
  if (IsLabelledByLot(table)) JoinEqual(table.lots(), sets);
  for (Row row = 0; row < table.row_count(); ++row) {
    sets.Join(originals[row], row);
    if (repeats_previous[row]) sets.Join(row - 1, row);
  }
  std::vector<Row> group_of(table.row_count());
  for (Row row = 0; row < table.row_count(); ++row) group_of[row] = sets.Find(row);
  return group_of;
}

std::vector<Row> ListGroups(std::span<const Row> group_of) {
  std::vector<Row> groups;
  for (Row row = 0; row < group_of.size(); ++row) {
    if (group_of[row] == row) groups.push_back(row);
  }
  return groups;
}

std::vector<double> RowWeights(const Table& table, std::span<const Row> group_of) {
  const std::span<const uint32_t> parts = table.parts().codes();
  std::vector<uint32_t> part_sizes(table.parts().cardinality());
  for (const uint32_t part : parts) {
    if (part != kMissing) ++part_sizes[part];
  }
  std::vector<double> weights(parts.size());
  std::vector<double> group_weights(parts.size());
  for (Row row = 0; row < parts.size(); ++row) {
    weights[row] = parts[row] == kMissing ? 1 : 1.0 / part_sizes[parts[row]];
    group_weights[group_of[row]] += weights[row];
  }
  // A group of this weight can move an error rate by half of the rate's largest possible standard
  // deviation.
  const double max_group_weight = std::max(1.0, std::sqrt(ListGroups(group_of).size()) / 4);
  for (Row row = 0; row < parts.size(); ++row) {
    weights[row] *= std::min(1.0, max_group_weight / group_weights[group_of[row]]);
  }
  return weights;
}

}  // namespace forewarn
