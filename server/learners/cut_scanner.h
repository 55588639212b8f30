#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/entropy.h"
#include "server/learners/weight.h"

namespace forewarn {

// A cut divides sorted entries in two, between neighbours whose values differ. It is identified by
// the number of entries to its left. A range of cuts includes both its ends.
struct CutRange {
  uint32_t first;
  uint32_t last;
};

inline CutRange EveryCut(std::span<const Entry> sorted) {
  return {1, sorted.empty() ? 0 : static_cast<uint32_t>(sorted.size() - 1)};
}

// The cuts that leave a weight of at least `min_side` on each side.
CutRange CutsLeaving(std::span<const Entry> sorted, Weight min_side);

uint32_t CountCuts(std::span<const Entry> sorted, CutRange range);

struct Cut {
  // 0 if there is no cut.
  uint32_t left_count = 0;
  // The sum of both sides' entropies.
  double entropy = 0;
};

// Finds the cut with the least class entropy. Every tree learner and the discretiser use it.
class CutScanner {
 public:
  struct Job {
    std::span<const Entry> sorted;
    // Per class, the weight of all the rows being divided. `sorted` may be only a slice of them.
    std::span<const Weight> class_weights;
    // Per class, the weight of the rows that sort before that slice.
    const Weight* before;
    CutRange range;
    // A later cut displaces an earlier one only if its entropy is lower by more than this.
    double tolerance;
    // Whether every entry weighs a whole number of rows.
    bool whole;
  };

  Cut Find(const EntropyTable& table, const Job& job) {
    if (job.range.first > job.range.last || job.sorted.front().code() == job.sorted.back().code()) {
      return {};
    }
    return job.whole ? FindByTable(table, job) : FindByLogarithms(table, job);
  }

 private:
  // A point at which FindByLogarithms brings its sums up to date.
  struct Step {
    uint32_t label;
    // 0 if no cut needs scoring here.
    uint32_t left_count;
  };

  static Cut FindByTable(const EntropyTable& table, const Job& job);
  Cut FindByLogarithms(const EntropyTable& table, const Job& job);

  std::vector<Step> steps_;
  // Two values for each step: the weight on the left of the step's class, and of all classes.
  // `totals_` has the same weights over both sides.
  std::vector<double> parts_;
  std::vector<double> totals_;
};

}  // namespace forewarn
