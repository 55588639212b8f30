#include "server/learners/rules/cell_tallies.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/rules/cell_tallies.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<int32_t, 16>;

void RankClass(size_t size, int32_t tag_bits, int32_t* counts, int32_t* first, int32_t* second) {
  const Tag tag;
  for (size_t i = 0; i < size; i += hn::Lanes(tag)) {
    const auto entry = hn::Or(hn::ShiftLeft<8>(hn::LoadU(tag, counts + i)), hn::Set(tag, tag_bits));
    const auto leader = hn::LoadU(tag, first + i);
    hn::StoreU(hn::Max(hn::LoadU(tag, second + i), hn::Min(leader, entry)), tag, second + i);
    hn::StoreU(hn::Max(leader, entry), tag, first + i);
    hn::StoreU(hn::Zero(tag), tag, counts + i);
  }
}

// Only rows of the largest class can be right: if it still leads without one of them, or if the row
// is alone and the other rows' majority agrees.
void AddRight(size_t size, int32_t* first, int32_t* second, int32_t* right) {
  const Tag tag;
  const auto one = hn::Set(tag, 1);
  const auto one_row = hn::Set(tag, 256);
  for (size_t i = 0; i < size; i += hn::Lanes(tag)) {
    const auto leader = hn::LoadU(tag, first + i);
    const auto rival = hn::LoadU(tag, second + i);
    const auto count = hn::ShiftRight<8>(leader);
    const auto leads = hn::And(hn::Gt(count, one), hn::Gt(hn::Sub(leader, one_row), rival));
    const auto alone = hn::And(hn::Eq(count, one), hn::Lt(rival, one_row));
    const auto gained =
        hn::IfThenElse(leads, count, hn::IfThenElseZero(alone, hn::And(leader, one)));
    hn::StoreU(hn::Add(hn::LoadU(tag, right + i), gained), tag, right + i);
    hn::StoreU(hn::Zero(tag), tag, first + i);
    hn::StoreU(hn::Zero(tag), tag, second + i);
  }
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(RankClass);
HWY_EXPORT(AddRight);

void CellTallies::Reset(size_t slot_count) {
  const size_t whole_vectors = (slot_count + 15) / 16 * 16;
  for (std::vector<int32_t>* each : {&counts_, &first_, &second_, &right_})
    each->assign(whole_vectors, 0);
}

void CellTallies::EndClass(uint8_t label, bool right_when_alone) {
  const int32_t tag_bits = (127 - label) << 1 | static_cast<int32_t>(right_when_alone);
  HWY_DYNAMIC_DISPATCH(RankClass)
  (counts_.size(), tag_bits, counts_.data(), first_.data(), second_.data());
}

void CellTallies::EndCell() {
  HWY_DYNAMIC_DISPATCH(AddRight)(counts_.size(), first_.data(), second_.data(), right_.data());
}

}  // namespace forewarn
#endif
