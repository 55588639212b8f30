#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "common/statistics.h"
#include "server/table/table.h"

namespace forewarn {

// A hash of each row's values, from the columns of a table or of its SampleCoder.
std::vector<uint64_t> HashValues(std::span<const Column> features, size_t row_count);

// Recognises the rows of a table when they come again under other IDs.
class SeenRows {
 public:
  explicit SeenRows(const Table& table);

  bool HasPart(const std::string& part) const;
  // True only where the table is labelled by lot, so that knowing a lot gives its label away.
  bool HasLot(const std::string& lot) const;

  // For rows with these hashes, whether each is a copy of one of the table's. Where features are
  // coarse, different parts have the same values, so matches count only if they are more than the
  // table's own parts lead one to expect.
  std::vector<bool> FindCopies(std::span<const uint64_t> hashes) const;

  size_t MemoryBytes() const;

 private:
  absl::flat_hash_set<size_t> parts_;
  absl::flat_hash_set<size_t> lots_;
  // By hash, how many different parts have the values.
  absl::flat_hash_map<uint64_t, uint32_t> part_counts_;
  // The parts that have the values of exactly one other. By Good and Turing's argument, as large a
  // share of new parts will have values that the table has once.
  Tally pairs_;
};

}  // namespace forewarn
