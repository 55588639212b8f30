#include "server/learners/row_sorter.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/row_sorter.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Compares each position with every other, a vector at a time.
void PlaceByComparing(const int32_t* HWY_RESTRICT positions, size_t count,
                      int32_t* HWY_RESTRICT places) {
  const hn::CappedTag<int32_t, 16> tag;
  const size_t lanes = hn::Lanes(tag);
  for (size_t first = 0; first < count; first += 2 * lanes) {
    const auto low = hn::LoadU(tag, positions + first);
    const auto high = hn::LoadU(tag, positions + first + lanes);
    auto low_places = hn::Zero(tag);
    auto high_places = hn::Zero(tag);
    for (size_t i = 0; i < count; ++i) {
      const auto other = hn::Set(tag, positions[i]);
      low_places = hn::Sub(low_places, hn::BroadcastSignBit(hn::Sub(other, low)));
      high_places = hn::Sub(high_places, hn::BroadcastSignBit(hn::Sub(other, high)));
    }
    hn::StoreU(low_places, tag, places + first);
    hn::StoreU(high_places, tag, places + first + lanes);
  }
}

// Marks the positions in a bitmap, which starts and ends empty, and counts the bits below each.
void PlaceByBitmap(const int32_t* HWY_RESTRICT positions, size_t count, std::span<uint64_t> bitmap,
                   uint32_t* HWY_RESTRICT rows_before_word, int32_t* HWY_RESTRICT places) {
  for (size_t i = 0; i < count; ++i) bitmap[positions[i] >> 6] |= 1ULL << (positions[i] & 63);
  uint32_t rows = 0;
  for (size_t word = 0; word < bitmap.size(); ++word) {
    rows_before_word[word] = rows;
    rows += hwy::PopCount(bitmap[word]);
  }
  for (size_t i = 0; i < count; ++i) {
    const uint64_t below = bitmap[positions[i] >> 6] & ((1ULL << (positions[i] & 63)) - 1);
    places[i] = rows_before_word[positions[i] >> 6] + hwy::PopCount(below);
  }
  for (uint64_t& word : bitmap) word = 0;
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(PlaceByComparing);
HWY_EXPORT(PlaceByBitmap);

void RowSorter::Reserve(size_t count) {
  constexpr size_t kVectorPadding = 32;
  rows_.resize(count);
  classes_.resize(count);
  sorted_.resize(count);
  codes_.resize(count);
  positions_.resize(count + kVectorPadding);
  places_.resize(count + kVectorPadding);
}

RowSorter::Sorted RowSorter::Sort(const Fold& fold, uint32_t feature) {
  const size_t count = count_;
  const Codes codes = fold.codes(feature);
  for (size_t i = 0; i < count; ++i) codes_[i] = codes[rows_[i].row] << 8;
  const size_t words = (fold.table_rows() + 63) / 64;
  if (count <= 256 && count * count < fold.bin_edges().lanes() * (3 * count + words)) {
    // The index sets rows with equal codes apart. The mask keeps kMissing positive.
    for (size_t i = 0; i < count; ++i) positions_[i] = (codes_[i] | i) & 0x7fffffff;
    HWY_DYNAMIC_DISPATCH(PlaceByComparing)(positions_.data(), count, places_.data());
  } else {
    bitmap_.resize(words);
    rows_before_word_.resize(words);
    const uint32_t* positions = fold.features()[feature].positions().data();
    for (size_t i = 0; i < count; ++i) positions_[i] = positions[rows_[i].row];
    HWY_DYNAMIC_DISPATCH(PlaceByBitmap)
    (positions_.data(), count, bitmap_, rows_before_word_.data(), places_.data());
  }
  for (size_t i = 0; i < count; ++i) {
    sorted_[places_[i]] = {rows_[i].weight, codes_[i] | classes_[i]};
  }
  size_t known = count;
  while (known > 0 && sorted_[known - 1].code() == Entry::kMissingCode) --known;
  return {{sorted_.data(), known}, {sorted_.data() + known, count - known}};
}

}  // namespace forewarn
#endif
