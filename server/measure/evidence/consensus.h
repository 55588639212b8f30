#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/estimation/votes.h"
#include "server/table/table.h"

namespace forewarn {

// The out-of-fold votes of several learners together. The table must outlive it.
class Consensus {
 public:
  explicit Consensus(const Table& table)
      : table_(table), counts_(size_t{table.row_count()} * table.class_count()) {}

  void Add(const Votes& votes);

  // The class with the most votes.
  uint32_t Favourite(Row row) const;

  // The share of the row's votes that went to a class.
  double Share(Row row, uint32_t label) const;

 private:
  std::span<const uint16_t> of(Row row) const {
    return std::span(counts_).subspan(size_t{row} * table_.class_count(), table_.class_count());
  }

  const Table& table_;
  std::vector<uint16_t> counts_;
};

}  // namespace forewarn
