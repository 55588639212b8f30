#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/node_rows.h"
#include "server/learners/simd/probes.h"

namespace forewarn {

// Rules out most of a node's splits before anything is computed exactly. From probe counts it works
// out, in single precision, floors that a split's entropy cannot be below.
class SplitScreen {
 public:
  // Entropies of the rows that have a value, unless said otherwise.
  struct Reading {
    // No split on the feature is below this.
    float floor;
    // Some split is below this. Infinite if none was seen.
    float ceiling;
    // A floor for the entropy of the rows without a value.
    float missing;
    // Where the floors of its lanes start.
    uint32_t first_probe;
  };

  // The result, one entry for each feature, lasts until the next call.
  std::span<const Reading> Read(const NodeRows& node, const Probes& probes,
                                std::span<const Probes::Feature> features);

  // For a numeric feature, a bit for each lane that may hold a cut with less entropy than `bar`,
  // probe after probe. Where there are buckets, a lane stands for the one that ends at its limit,
  // both ends included.
  uint64_t LanesBelow(const Reading& reading, uint32_t probe_count, float bar) const;

 private:
  std::vector<Reading> readings_;
  std::vector<Lanes<float>> floors_;
};

}  // namespace forewarn
