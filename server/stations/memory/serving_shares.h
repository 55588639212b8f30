#pragma once

#include <algorithm>
#include <cstdint>

namespace forewarn {

// What the parts that serve callers may take of a server's memory. MemoryBudget leaves them room.
struct ServingShares {
  static constexpr ServingShares Of(uint64_t limit) {
    return {.transport_bytes = std::min(limit / 4, uint64_t{512} << 20),
            .batch_bytes = std::min(limit / 16, uint64_t{64} << 20)};
  }

  // For what gRPC buffers on all connections together.
  uint64_t transport_bytes;
  // For the batches that wait for the disk.
  uint64_t batch_bytes;
};

}  // namespace forewarn
