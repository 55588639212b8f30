#include "server/learners/rules/leave_one_out_counts.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/rules/leave_one_out_counts.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<int32_t, 16>;

// Merges one class's counts into each slot's two largest, and clears the counts. A merged count is
// shifted up by a byte that holds `tag_bits`: the class, reversed so that the first class wins a
// tie, and whether one of its rows is predicted correctly when alone.
void RankClass(size_t size, int32_t tag_bits, int32_t* counts, int32_t* first, int32_t* second) {
  const Tag tag;
  for (size_t i = 0; i < size; i += hn::Lanes(tag)) {
    const auto entry = hn::Or(hn::ShiftLeft<8>(hn::LoadU(tag, counts + i)), hn::Set(tag, tag_bits));
    const auto largest = hn::LoadU(tag, first + i);
    hn::StoreU(hn::Max(hn::LoadU(tag, second + i), hn::Min(largest, entry)), tag, second + i);
    hn::StoreU(hn::Max(largest, entry), tag, first + i);
    hn::StoreU(hn::Zero(tag), tag, counts + i);
  }
}

// Only rows of a slot's largest class can be predicted correctly. They are if the class is still
// the largest without one of them, or if the row is alone and the table's majority class is its
// own.
void AddCorrect(size_t size, int32_t* first, int32_t* second, int32_t* correct) {
  const Tag tag;
  const auto one = hn::Set(tag, 1);
  const auto one_row = hn::Set(tag, 256);
  for (size_t i = 0; i < size; i += hn::Lanes(tag)) {
    const auto largest = hn::LoadU(tag, first + i);
    const auto runner_up = hn::LoadU(tag, second + i);
    const auto count = hn::ShiftRight<8>(largest);
    const auto leads = hn::And(hn::Gt(count, one), hn::Gt(hn::Sub(largest, one_row), runner_up));
    const auto alone = hn::And(hn::Eq(count, one), hn::Lt(runner_up, one_row));
    const auto gained =
        hn::IfThenElse(leads, count, hn::IfThenElseZero(alone, hn::And(largest, one)));
    hn::StoreU(hn::Add(hn::LoadU(tag, correct + i), gained), tag, correct + i);
    hn::StoreU(hn::Zero(tag), tag, first + i);
    hn::StoreU(hn::Zero(tag), tag, second + i);
  }
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(RankClass);
HWY_EXPORT(AddCorrect);

void LeaveOneOutCounts::Reset(size_t slot_count) {
  const size_t whole_vectors = (slot_count + 15) / 16 * 16;
  for (std::vector<int32_t>* each : {&counts_, &largest_, &runner_up_, &correct_})
    each->assign(whole_vectors, 0);
}

void LeaveOneOutCounts::EndClass(uint8_t label, bool correct_when_alone) {
  const int32_t tag_bits = (127 - label) << 1 | static_cast<int32_t>(correct_when_alone);
  HWY_DYNAMIC_DISPATCH(RankClass)
  (counts_.size(), tag_bits, counts_.data(), largest_.data(), runner_up_.data());
}

void LeaveOneOutCounts::EndCell() {
  HWY_DYNAMIC_DISPATCH(AddCorrect)
  (counts_.size(), largest_.data(), runner_up_.data(), correct_.data());
}

}  // namespace forewarn
#endif
