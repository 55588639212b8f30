#include "server/learners/code_tiles.h"

#include <memory>

namespace forewarn {
namespace {

constexpr size_t kLineBytes = 64;
constexpr size_t kTileWidth = kLineBytes / sizeof(uint32_t);

}  // namespace

uint64_t CodeTiles::Bytes(uint64_t rows, uint64_t features) {
  constexpr uint64_t kFewestFeatures = 64;
  constexpr uint64_t kCachedBytes = 12 << 20;
  const uint64_t bytes = (features + kTileWidth - 1) / kTileWidth * rows * kLineBytes;
  return features >= kFewestFeatures && bytes > kCachedBytes ? bytes : 0;
}

CodeTiles::CodeTiles(std::span<const Column> features) {
  for (const Column& column : features) codes_.push_back({column.codes().data()});
  const size_t rows = features.empty() ? 0 : features.front().codes().size();
  const size_t bytes = Bytes(rows, features.size());
  if (bytes == 0) return;

  size_t room = bytes + kLineBytes;
  tiles_.resize(room / sizeof(uint32_t));
  void* start = tiles_.data();
  auto* tiles = static_cast<uint32_t*>(std::align(kLineBytes, bytes, start, room));
  for (size_t feature = 0; feature < features.size(); ++feature) {
    uint32_t* first = tiles + feature / kTileWidth * rows * kTileWidth + feature % kTileWidth;
    for (Row row = 0; row < rows; ++row) first[row * kTileWidth] = codes_[feature][row];
    codes_[feature] = {first, kTileWidth};
  }
}

}  // namespace forewarn
