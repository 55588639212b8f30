#include "tests/weka/agreement.h"

#include <algorithm>
#include <numeric>

#include "common/random.h"

namespace forewarn {

std::vector<Split> HalfSplits(uint32_t row_count, int repeats, uint32_t always_trained) {
  std::vector<Row> rows(row_count);
  std::iota(rows.begin(), rows.end(), 0);
  Random random(1);
  std::vector<Split> splits;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    random.Shuffle(std::span(rows).subspan(always_trained));
    for (uint32_t fold = 0; fold < 2; ++fold) {
      Split& split = splits.emplace_back();
      for (uint32_t i = 0; i < row_count; ++i) {
        (i >= always_trained && i % 2 == fold ? split.test : split.train).push_back(rows[i]);
      }
      std::ranges::sort(split.train);
      std::ranges::sort(split.test);
    }
  }
  return splits;
}

Agreement Compare(const Table& table, std::span<const Split> splits, const Trials& ours,
                  const Trials& theirs) {
  Agreement agreement;
  for (size_t split = 0; split < splits.size(); ++split) {
    for (size_t i = 0; i < splits[split].test.size(); ++i) {
      ++agreement.predictions;
      agreement.differing += ours.at(split).classes.at(i) != theirs.at(split).classes.at(i);
    }
  }
  agreement.ours = Votes(table, splits, ours).Decompose();
  agreement.theirs = Votes(table, splits, theirs).Decompose();
  return agreement;
}

}  // namespace forewarn
