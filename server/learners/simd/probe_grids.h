#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "server/table/table.h"

namespace forewarn {

inline constexpr size_t kMostLanes = 16;

// A feature's lanes are numbered through its probes, and each has a bit in one word.
inline constexpr size_t kMostFeatureLanes = 64;

// How a feature's limits are laid out; see Probes.
enum class ProbeLayout : uint8_t {
  // Too many nominal values: no probes.
  kNone,
  // Limits 0, 1, 2 and so on. Each probe starts with the last limit of the one before.
  kValues,
  // Likewise, but a bucket between neighbouring limits may hold several values.
  kBuckets,
  // For a small node: a limit just above each row's code, and some others, in no order.
  kRows,
};

// The limits that each of a table's features is probed at, unless a node is small. Test rows help
// to place them, but limits affect only how fast a result is found.
class ProbeGrids {
 public:
  struct Grid {
    const uint32_t* codes;
    ProbeLayout layout;
    bool numeric;
    bool has_missing;
    uint32_t probe_count;
    // Probe after probe.
    std::vector<int32_t> limits;
  };

  // The table must outlive this.
  explicit ProbeGrids(const Table& table);

  // How many limits one of this processor's vectors holds: a power of two.
  size_t lanes() const { return lanes_; }

  const Grid& operator[](uint32_t feature) const { return grids_[feature]; }

 private:
  size_t lanes_;
  std::vector<Grid> grids_;
};

}  // namespace forewarn
