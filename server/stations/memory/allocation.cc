#include "server/stations/memory/allocation.h"

#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <cstdint>

#include "common/process_limits.h"

namespace forewarn {
namespace {

size_t DefaultStackBytes() {
  pthread_attr_t attributes;
  pthread_getattr_default_np(&attributes);
  size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

}  // namespace

void ReturnFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

void FitThreadsToDataLimit() {
  // Trees are grown by recursion, and the more memory there is, the more samples they may have.
  const uint64_t stack_bytes = std::max<uint64_t>(DataLimit() / 128, 1 << 20);
  if (stack_bytes >= DefaultStackBytes()) return;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  mallopt(M_ARENA_MAX, static_cast<int>(std::max<uint64_t>(1, DataLimit() >> 28)));
}

int ThreadsThatFit(int most) {
  return static_cast<int>(std::min<uint64_t>(most, DataLimit() / 4 / DefaultStackBytes()));
}

}  // namespace forewarn
