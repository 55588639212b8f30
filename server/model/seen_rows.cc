#include "server/model/seen_rows.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "common/random.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

absl::flat_hash_set<size_t> HashTexts(const Column& column) {
  absl::flat_hash_set<size_t> hashes;
  for (uint32_t code = 0; code < column.cardinality(); ++code) {
    hashes.insert(std::hash<std::string>()(column.categories().text(code)));
  }
  return hashes;
}

}  // namespace

std::vector<uint64_t> HashValues(std::span<const Column> features, size_t row_count) {
  std::vector<uint64_t> hashes(row_count);
  for (const Column& column : features) {
    for (Row row = 0; row < row_count; ++row) {
      const uint64_t value =
          column.numeric() ? std::bit_cast<uint64_t>(column.number(row)) : column.codes()[row];
      hashes[row] = DeriveSeed(hashes[row], value);
    }
  }
  return hashes;
}

SeenRows::SeenRows(const Table& table) : parts_(HashTexts(table.parts())) {
  if (IsLabelledByLot(table)) lots_ = HashTexts(table.lots());
  const std::vector<uint64_t> hashes = HashValues(table.features(), table.row_count());
  const std::vector<Row> group_of = FindGroups(table);
  absl::flat_hash_set<std::pair<Row, uint64_t>> counted;
  for (Row row = 0; row < table.row_count(); ++row) {
    if (counted.emplace(group_of[row], hashes[row]).second) ++part_counts_[hashes[row]];
  }
  for (const auto& [hash, count] : part_counts_) pairs_.Add(count == 2, count);
}

bool SeenRows::HasPart(const std::string& part) const {
  return !part.empty() && parts_.contains(std::hash<std::string>()(part));
}

bool SeenRows::HasLot(const std::string& lot) const {
  return !lot.empty() && lots_.contains(std::hash<std::string>()(lot));
}

std::vector<bool> SeenRows::FindCopies(std::span<const uint64_t> hashes) const {
  constexpr double kFalseAlarms = 0.001;
  std::vector<bool> matches(hashes.size());
  Tally matched;
  for (size_t i = 0; i < hashes.size(); ++i) {
    const auto entry = part_counts_.find(hashes[i]);
    matches[i] = entry != part_counts_.end() && entry->second == 1;
    matched.Add(matches[i], 1);
  }
  // Each pair is one piece of evidence, and not two.
  const Tally expected = {pairs_.count / 2, pairs_.total / 2};
  if (expected.count > 0 && Excess(matched, expected) < CriticalExcess(kFalseAlarms)) {
    matches.assign(matches.size(), false);
  }
  return matches;
}

size_t SeenRows::MemoryBytes() const {
  return (parts_.capacity() + lots_.capacity()) * sizeof(size_t) +
         part_counts_.capacity() * 2 * sizeof(uint64_t);
}

}  // namespace forewarn
