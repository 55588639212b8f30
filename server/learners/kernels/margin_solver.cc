#include "server/learners/kernels/margin_solver.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>

#include "common/random.h"

namespace forewarn {
namespace {

constexpr float kTolerance = 0.002F;
// Shrunk examples become active again after this many full sweeps' worth of work.
constexpr size_t kSweepsBeforeUnshrinking = 10;

using Block = Eigen::Array<float, VectorCoding::kPadding, 1>;

}  // namespace

float Hyperplane::Project(const VectorCoding& coding, size_t vector) const {
  const float* dense = coding.dense(vector);
  Block products = Block::Zero();
  for (size_t i = 0; i < dense_weights.size(); i += VectorCoding::kPadding) {
    products += Block::Map(&dense_weights[i]) * Block::Map(dense + i);
  }
  float sum = 0;
  for (const uint32_t indicator : coding.set(vector)) sum += indicator_weights[indicator];
  return sum + products.sum();
}

// One SMO step. Moves weight from `down` to `up` until their implied intercepts, now `gap` apart,
// meet, or until one of the weights is at a bound.
void MarginSolver::Optimise(Example& up, Example& down, float gap) {
  const float* up_dense = coding_->dense(up.vector);
  const float* down_dense = coding_->dense(down.vector);
  const std::span<const uint32_t> up_set = coding_->set(up.vector);
  const std::span<const uint32_t> down_set = coding_->set(down.vector);
  const size_t size = plane_.dense_weights.size();
  Block squares = Block::Zero();
  for (size_t i = 0; i < size; i += VectorCoding::kPadding) {
    squares += (Block::Map(up_dense + i) - Block::Map(down_dense + i)).square();
  }
  int differing = 0;
  for (size_t i = 0; i < up_set.size(); ++i) differing += up_set[i] != down_set[i];
  const float curvature = squares.sum() + static_cast<float>(2 * differing);

  const double step = std::min<double>(std::min(up.room_up(), down.room_down()), gap / curvature);
  up.weight += step;
  down.weight -= step;
  const auto factor = static_cast<float>(step);
  float* weights = plane_.dense_weights.data();
  for (size_t i = 0; i < size; i += VectorCoding::kPadding) {
    Block::Map(weights + i) += factor * (Block::Map(up_dense + i) - Block::Map(down_dense + i));
  }
  for (size_t i = 0; i < up_set.size(); ++i) {
    plane_.indicator_weights[up_set[i]] += factor;
    plane_.indicator_weights[down_set[i]] -= factor;
  }
}

// Takes a step between each active example and an earlier one that can still move, if they are
// more than `least_gap` apart. Shrinks the
// examples at a bound whose implied intercept is more than `shrink_margin` on the harmless side of
// `intercept`.
MarginSolver::ViolatingPair MarginSolver::Sweep(float intercept, float shrink_margin,
                                                float least_gap) {
  ViolatingPair worst;
  Example* partner = nullptr;
  float partner_implied = 0;
  for (size_t i = 0; i < active_count_;) {
    Example& example = examples_[i];
    const float implied = ImpliedIntercept(example);
    const float slack = example.can_go_up() ? intercept - implied : implied - intercept;
    const bool shrinks = !example.is_free() && slack > shrink_margin;
    if (example.can_go_up() && implied > worst.highest_up) {
      worst.highest_up = implied;
      worst.up = i;
    }
    if (example.can_go_down() && implied < worst.lowest_down) {
      worst.lowest_down = implied;
      worst.down = i;
    }
    if (shrinks && worst.up != i && worst.down != i) {
      std::swap(example, examples_[--active_count_]);
      continue;
    }
    ++i;
    if (partner != nullptr) {
      Example& up = implied > partner_implied ? example : *partner;
      Example& down = implied > partner_implied ? *partner : example;
      const float gap = std::abs(implied - partner_implied);
      if (gap > least_gap && up.can_go_up() && down.can_go_down()) {
        Optimise(up, down, gap);
        if (example.is_free()) partner = &example;
        partner_implied = ImpliedIntercept(*partner);
        continue;
      }
      // An example at a bound is a useful partner only if it violates the optimality conditions.
      if (!example.is_free() && (slack > 0 || partner->is_free())) continue;
    }
    partner = &example;
    partner_implied = implied;
  }
  return worst;
}

void MarginSolver::StartFrom(std::span<const double> weights) {
  for (size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    examples_[i].weight = weights[i];
    const auto weight = static_cast<float>(weights[i]);
    const float* dense = coding_->dense(examples_[i].vector);
    for (size_t j = 0; j < plane_.dense_weights.size(); ++j)
      plane_.dense_weights[j] += weight * dense[j];
    for (const uint32_t j : coding_->set(examples_[i].vector))
      plane_.indicator_weights[j] += weight;
  }
}

const Hyperplane& MarginSolver::Train(const VectorCoding& coding,
                                      std::span<const uint32_t> negatives,
                                      std::span<const uint32_t> positives,
                                      const std::stop_token& stop) {
  coding_ = &coding;
  examples_.clear();
  for (const uint32_t vector : negatives) examples_.push_back({vector, -1, 0});
  for (const uint32_t vector : positives) examples_.push_back({vector, 1, 0});
  plane_.dense_weights.assign(coding.padded_size(), 0);
  plane_.indicator_weights.assign(coding.indicator_count(), 0);
  // A first sweep that only checks a solution must not disturb it.
  float least_gap = kTolerance / 4;
  if (examples_.size() <= GreedySmo::kMaxExamples) {
    StartFrom(greedy_.Solve(coding, negatives, positives, 0.9F * kTolerance));
    least_gap = kTolerance;
  }

  Random random(0);
  active_count_ = examples_.size();
  float intercept = 0;
  float shrink_margin = std::numeric_limits<float>::infinity();
  size_t steps_since_full = 0;
  while (!stop.stop_requested()) {
    const bool full = active_count_ == examples_.size();
    steps_since_full = full ? 0 : steps_since_full + active_count_;
    random.Shuffle(std::span(examples_).first(active_count_));
    const ViolatingPair worst =
        Sweep(intercept, shrink_margin, std::exchange(least_gap, kTolerance / 4));
    const bool converged = worst.gap() <= kTolerance;
    if (converged && full) {
      plane_.intercept = worst.middle();
      break;
    }
    if (!converged) {
      // The worst pair always gets a step, which guarantees convergence.
      Example& up = examples_[worst.up];
      Example& down = examples_[worst.down];
      const float gap = ImpliedIntercept(up) - ImpliedIntercept(down);
      if (gap > 0) Optimise(up, down, gap);
      intercept = worst.middle();
      shrink_margin = worst.gap() / 2;
    }
    // An example may have been shrunk wrongly, so all become active again now and then.
    if (converged || steps_since_full > kSweepsBeforeUnshrinking * examples_.size())
      active_count_ = examples_.size();
  }
  return plane_;
}

}  // namespace forewarn
