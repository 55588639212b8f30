#include "server/learners/kernels/greedy_smo.h"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/kernels/greedy_smo.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, VectorCoding::kPadding>;
using Vector = hn::Vec<Tag>;

// Finds the first place of the highest value in a series of vectors.
class Highest {
 public:
  HWY_INLINE Highest()
      : values_(hn::Set(Tag(), -std::numeric_limits<float>::infinity())),
        places_(hn::Zero(Tag())),
        next_places_(hn::Iota(Tag(), 0)) {}

  HWY_INLINE void Add(Vector values) {
    places_ = hn::IfThenElse(hn::Gt(values, values_), next_places_, places_);
    values_ = hn::Max(values, values_);
    next_places_ = hn::Add(next_places_, hn::Set(Tag(), static_cast<float>(hn::Lanes(Tag()))));
  }

  HWY_INLINE size_t place() const {
    const auto is_highest = hn::Eq(values_, hn::MaxOfLanes(Tag(), values_));
    return static_cast<int>(
        hn::GetLane(hn::MinOfLanes(Tag(), hn::IfThenElse(is_highest, places_, next_places_))));
  }

 private:
  Vector values_;
  Vector places_;
  Vector next_places_;
};

// Writes one example's squared distances to the first `count`, and perhaps to the rest of their
// last panel. Two indicators that differ add 2.
void FindDistances(const GreedySmo::PanelAxis* axes, size_t axis_count, size_t dense_size,
                   size_t count, size_t example, float* distances) {
  constexpr size_t kPanelSize = GreedySmo::kPanelSize;
  constexpr size_t kVectors = 4;
  const Tag tag;
  const GreedySmo::PanelAxis* own = axes + example / kPanelSize * axis_count;
  for (size_t first = 0; first < count; first += kVectors * hn::Lanes(tag)) {
    const GreedySmo::PanelAxis* panel = axes + first / kPanelSize * axis_count;
    Vector sums[kVectors];
    for (Vector& sum : sums) sum = hn::Zero(tag);
    for (size_t axis = 0; axis < axis_count; ++axis) {
      const Vector value = hn::Set(tag, own[axis][example % kPanelSize]);
      for (size_t i = 0; i < kVectors; ++i) {
        const Vector others = hn::Load(tag, &panel[axis][first % kPanelSize + i * hn::Lanes(tag)]);
        const Vector difference = hn::Sub(others, value);
        sums[i] = axis < dense_size ? hn::Add(sums[i], hn::Mul(difference, difference))
                                    : hn::IfThenElse(hn::Ne(others, value),
                                                     hn::Add(sums[i], hn::Set(tag, 2)), sums[i]);
      }
    }
    for (size_t i = 0; i < kVectors; ++i)
      hn::StoreU(sums[i], tag, distances + first + i * hn::Lanes(tag));
  }
}

// The example that can go down and gains most from a step with one whose implied intercept is
// `highest`. Returns `count` if none is more than `tolerance` below that.
size_t ChooseDown(const float* implied, const float* barriers, const float* distances, size_t count,
                  float highest, float tolerance) {
  const Tag tag;
  Highest gains;
  Vector widest = hn::Zero(tag);
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const Vector level = hn::Add(hn::LoadU(tag, implied + i), hn::LoadU(tag, barriers + i));
    const Vector gap = hn::Max(hn::Sub(hn::Set(tag, highest), level), hn::Zero(tag));
    const Vector curvature = hn::Max(hn::LoadU(tag, distances + i), hn::Set(tag, 1e-12F));
    gains.Add(hn::Div(hn::Mul(gap, gap), curvature));
    widest = hn::Max(widest, gap);
  }
  return hn::AllFalse(tag, hn::Gt(widest, hn::Set(tag, tolerance))) ? count : gains.place();
}

// Updates the implied intercepts after a step, and returns the highest one that can go up.
size_t StepAndChooseUp(float* HWY_RESTRICT implied, const float* barriers,
                       const float* up_distances, const float* down_distances, size_t count,
                       float step) {
  const Tag tag;
  Highest highest;
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const Vector nearer_down =
        hn::Sub(hn::LoadU(tag, up_distances + i), hn::LoadU(tag, down_distances + i));
    const Vector updated =
        hn::Add(hn::LoadU(tag, implied + i), hn::Mul(nearer_down, hn::Set(tag, step / 2)));
    hn::StoreU(updated, tag, implied + i);
    highest.Add(hn::Sub(updated, hn::LoadU(tag, barriers + i)));
  }
  return highest.place();
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {
namespace {

constexpr float kBlocked = std::numeric_limits<float>::infinity();
constexpr uint32_t kNotComputed = std::numeric_limits<uint32_t>::max();
constexpr size_t kMaxStepsPerExample = 100;

}  // namespace

HWY_EXPORT(FindDistances);
HWY_EXPORT(ChooseDown);
HWY_EXPORT(StepAndChooseUp);

void GreedySmo::CopyAxes(const VectorCoding& coding, std::span<const uint32_t> vectors,
                         size_t first) {
  for (const uint32_t vector : vectors) {
    PanelAxis* axis = axes_.data() + first / kPanelSize * axis_count_;
    const size_t place = first++ % kPanelSize;
    for (const float value : std::span(coding.dense(vector), dense_size_)) (*axis++)[place] = value;
    for (const uint32_t indicator : coding.set(vector))
      (*axis++)[place] = static_cast<float>(indicator);
  }
}

const float* GreedySmo::Distances(size_t example) {
  if (distance_starts_[example] == kNotComputed) {
    distance_starts_[example] = computed_count_++ * padded_count_;
    HWY_DYNAMIC_DISPATCH(FindDistances)
    (axes_.data(), axis_count_, dense_size_, padded_count_, example,
     &distances_[distance_starts_[example]]);
  }
  return &distances_[distance_starts_[example]];
}

void GreedySmo::SetWeight(size_t example, double weight) {
  weights_[example] = weight;
  const double room_down = weight - lower_bound(example);
  up_barriers_[example] = room_down < 1 - 1e-12 ? 0 : kBlocked;
  down_barriers_[example] = room_down > 1e-12 ? 0 : kBlocked;
}

std::span<const double> GreedySmo::Solve(const VectorCoding& coding,
                                         std::span<const uint32_t> negatives,
                                         std::span<const uint32_t> positives, float tolerance) {
  constexpr size_t kPadding = VectorCoding::kPadding;
  const size_t count = negatives.size() + positives.size();
  negative_count_ = negatives.size();
  dense_size_ = coding.dense_size();
  padded_count_ = (count + kPadding - 1) / kPadding * kPadding;
  axis_count_ = dense_size_ + coding.set_count();
  axes_.assign((count + kPanelSize - 1) / kPanelSize * axis_count_, {});
  CopyAxes(coding, negatives, 0);
  CopyAxes(coding, positives, negative_count_);
  distances_.resize(std::max(distances_.size(), count * padded_count_ + kPanelSize));
  computed_count_ = 0;
  distance_starts_.assign(count, kNotComputed);
  weights_.resize(count);
  implied_.assign(padded_count_, 1);
  std::fill_n(implied_.begin(), negative_count_, -1);
  up_barriers_.assign(padded_count_, kBlocked);
  down_barriers_.assign(padded_count_, kBlocked);
  for (size_t i = 0; i < count; ++i) SetWeight(i, 0);

  size_t up = negative_count_;
  for (size_t steps = 0; steps < kMaxStepsPerExample * count; ++steps) {
    const float* up_distances = Distances(up);
    const size_t down =
        HWY_DYNAMIC_DISPATCH(ChooseDown)(implied_.data(), down_barriers_.data(), up_distances,
                                         padded_count_, implied_[up], tolerance);
    if (down >= count) break;
    const double step =
        std::min({lower_bound(up) + 1 - weights_[up], weights_[down] - lower_bound(down),
                  double{(implied_[up] - implied_[down]) / up_distances[down]}});
    SetWeight(up, weights_[up] + step);
    SetWeight(down, weights_[down] - step);
    up = HWY_DYNAMIC_DISPATCH(StepAndChooseUp)(implied_.data(), up_barriers_.data(), up_distances,
                                               Distances(down), padded_count_,
                                               static_cast<float>(step));
  }
  return weights_;
}

}  // namespace forewarn
#endif
