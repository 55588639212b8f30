#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "server/table/column.h"

// Measures that compare a few rows, the queries, with all others.
namespace forewarn {

// Evenly spread. More would make the time grow with the square of the rows, for little precision.
inline std::vector<Row> ChooseQueries(uint32_t row_count) {
  std::vector<Row> queries(std::min(row_count, 1000U));
  for (uint64_t i = 0; i < queries.size(); ++i) queries[i] = i * row_count / queries.size();
  return queries;
}

// A query and the row most like it.
struct ClosestPair {
  float distance = 0;
  bool labels_differ = false;
};

// How often the labels differ in the closest quarter of the pairs. Samples that are all but the
// same can differ only by noise, so this hints at the error's floor.
inline double TightDisagreement(std::vector<ClosestPair> pairs) {
  std::ranges::stable_sort(pairs, {}, &ClosestPair::distance);
  pairs.resize((pairs.size() + 3) / 4);
  return std::ranges::count(pairs, true, &ClosestPair::labels_differ) /
         std::max<double>(1, pairs.size());
}

}  // namespace forewarn
