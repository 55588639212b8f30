#include "server/learners/kernels/margin_solver.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "common/random.h"

namespace forewarn {
namespace {

constexpr float kTolerance = 0.002F;
// How many full sweeps' worth of work goes by before the examples set aside are looked at again.
constexpr size_t kSweepsBetweenReturns = 10;

using Block = Eigen::Array<float, VectorCoding::kPadding, 1>;

}  // namespace

float MarginSolver::Project(size_t vector) const {
  const float* dense = coding_->dense(vector);
  Block products = Block::Zero();
  for (size_t i = 0; i < dense_weights_.size(); i += VectorCoding::kPadding) {
    products += Block::Map(&dense_weights_[i]) * Block::Map(dense + i);
  }
  float sum = 0;
  for (const uint32_t indicator : coding_->set(vector)) sum += indicator_weights_[indicator];
  return sum + products.sum();
}

// Moves weight from the faller to the riser until their ideals, now `gap` apart, meet or one of
// them reaches a bound.
void MarginSolver::Optimise(Example& riser, Example& faller, float gap) {
  const float* up = coding_->dense(riser.vector);
  const float* down = coding_->dense(faller.vector);
  const std::span<const uint32_t> up_set = coding_->set(riser.vector);
  const std::span<const uint32_t> down_set = coding_->set(faller.vector);
  const size_t size = dense_weights_.size();
  Block squares = Block::Zero();
  for (size_t i = 0; i < size; i += VectorCoding::kPadding) {
    squares += (Block::Map(up + i) - Block::Map(down + i)).square();
  }
  int differing = 0;
  for (size_t i = 0; i < up_set.size(); ++i) differing += up_set[i] != down_set[i];
  const float curvature = squares.sum() + static_cast<float>(2 * differing);

  const double step =
      std::min<double>(std::min(riser.headroom(), faller.footroom()), gap / curvature);
  riser.weight += step;
  faller.weight -= step;
  const auto factor = static_cast<float>(step);
  float* weights = dense_weights_.data();
  for (size_t i = 0; i < size; i += VectorCoding::kPadding) {
    Block::Map(weights + i) += factor * (Block::Map(up + i) - Block::Map(down + i));
  }
  for (size_t i = 0; i < up_set.size(); ++i) {
    indicator_weights_[up_set[i]] += factor;
    indicator_weights_[down_set[i]] -= factor;
  }
}

// Pairs each active example with an earlier one that can still move. Sets aside those at a bound
// whose ideal is more than `leeway` on the safe side of the intercept.
MarginSolver::Extremes MarginSolver::Sweep(float intercept, float leeway) {
  Extremes extremes;
  Example* partner = nullptr;
  float partner_ideal = 0;
  for (size_t i = 0; i < active_count_;) {
    Example& example = examples_[i];
    const float ideal = Ideal(example);
    const float slack = example.can_rise() ? intercept - ideal : ideal - intercept;
    const bool shrinks = !example.is_free() && slack > leeway;
    if (example.can_rise() && ideal > extremes.highest_riser) {
      extremes.highest_riser = ideal;
      extremes.riser = i;
    }
    if (example.can_fall() && ideal < extremes.lowest_faller) {
      extremes.lowest_faller = ideal;
      extremes.faller = i;
    }
    if (shrinks && extremes.riser != i && extremes.faller != i) {
      std::swap(example, examples_[--active_count_]);
      continue;
    }
    ++i;
    if (partner != nullptr) {
      Example& riser = ideal > partner_ideal ? example : *partner;
      Example& faller = ideal > partner_ideal ? *partner : example;
      const float gap = std::abs(ideal - partner_ideal);
      if (gap > kTolerance / 4 && riser.can_rise() && faller.can_fall()) {
        Optimise(riser, faller, gap);
        if (example.is_free()) partner = &example;
        partner_ideal = Ideal(*partner);
        continue;
      }
      // A bound example makes a useful partner only if it wants to move.
      if (!example.is_free() && (slack > 0 || partner->is_free())) continue;
    }
    partner = &example;
    partner_ideal = ideal;
  }
  return extremes;
}

void MarginSolver::Train(const VectorCoding& coding, std::span<const uint32_t> negatives,
                         std::span<const uint32_t> positives, const std::stop_token& stop) {
  coding_ = &coding;
  examples_.clear();
  for (const uint32_t vector : negatives) examples_.push_back({vector, -1, 0});
  for (const uint32_t vector : positives) examples_.push_back({vector, 1, 0});
  dense_weights_.assign(coding.padded_size(), 0);
  indicator_weights_.assign(coding.indicator_count(), 0);

  Random random(0);
  active_count_ = examples_.size();
  float intercept = 0;
  float leeway = std::numeric_limits<float>::infinity();
  size_t steps_since_full = 0;
  while (!stop.stop_requested()) {
    const bool full = active_count_ == examples_.size();
    steps_since_full = full ? 0 : steps_since_full + active_count_;
    random.Shuffle(std::span(examples_).first(active_count_));
    const Extremes extremes = Sweep(intercept, leeway);
    const bool settled = extremes.gap() <= kTolerance;
    if (settled && full) {
      intercept_ = extremes.middle();
      return;
    }
    if (!settled) {
      // The worst pair always gets a step, which guarantees convergence.
      Example& riser = examples_[extremes.riser];
      Example& faller = examples_[extremes.faller];
      const float gap = Ideal(riser) - Ideal(faller);
      if (gap > 0) Optimise(riser, faller, gap);
      intercept = extremes.middle();
      leeway = extremes.gap() / 2;
    }
    // Polishing a wrongly shrunk problem is wasted, so all examples return now and then.
    if (settled || steps_since_full > kSweepsBetweenReturns * examples_.size())
      active_count_ = examples_.size();
  }
}

}  // namespace forewarn
