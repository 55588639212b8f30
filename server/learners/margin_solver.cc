#include "server/learners/margin_solver.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>

#include "server/table/random.h"

namespace forewarn {
namespace {

constexpr float kTolerance = 0.002F;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

using Block = Eigen::Array<float, VectorCoding::kPadding, 1>;

float Dot(const float* first, const float* second, size_t size) {
  Block sums = Block::Zero();
  for (size_t i = 0; i < size; i += VectorCoding::kPadding) {
    sums += Block::Map(first + i) * Block::Map(second + i);
  }
  return sums.sum();
}

void AddScaled(float* target, const float* source, float factor, size_t size) {
  for (size_t i = 0; i < size; i += VectorCoding::kPadding) {
    Block::Map(target + i) += factor * Block::Map(source + i);
  }
}

}  // namespace

// Centring changes only the intercept, and makes the steps far more independent of one another.
void MarginSolver::Prepare(std::span<const uint32_t> negatives,
                           std::span<const uint32_t> positives) {
  examples_.clear();
  for (const uint32_t vector : negatives) examples_.push_back({vector, 0, -1, 0, 0});
  for (const uint32_t vector : positives) examples_.push_back({vector, 0, 1, 0, 0});
  const size_t size = coding_->padded_size();
  center_.assign(size, 0);
  for (const Example& example : examples_) {
    const size_t class_size = example.sign > 0 ? positives.size() : negatives.size();
    AddScaled(center_.data(), coding_->dense(example.vector), 0.5F / static_cast<float>(class_size),
              size);
  }
  centered_.resize(examples_.size() * size);
  double total_curvature = 0;
  for (size_t i = 0; i < examples_.size(); ++i) {
    Example& example = examples_[i];
    example.slot = i;
    float* dense = centered_.data() + i * size;
    std::copy_n(coding_->dense(example.vector), size, dense);
    AddScaled(dense, center_.data(), -1, size);
    example.inverse_curvature = Dot(dense, dense, size) + static_cast<float>(coding_->set_count());
    total_curvature += example.inverse_curvature;
  }
  penalty_ = std::max(0.1F * static_cast<float>(total_curvature / examples_.size()), 1e-3F);
  for (Example& example : examples_) {
    example.inverse_curvature = 1 / (example.inverse_curvature + penalty_);
  }
  dense_weights_.assign(size, 0);
  indicator_weights_.assign(coding_->indicator_count(), 0);
  imbalance_ = 0;
  intercept_ = 0;
}

float MarginSolver::Project(const float* dense, size_t vector) const {
  float sum = Dot(dense_weights_.data(), dense, dense_weights_.size());
  for (const uint32_t indicator : coding_->set(vector)) sum += indicator_weights_[indicator];
  return sum;
}

MarginSolver::InterceptBounds MarginSolver::Sweep(const InterceptBounds& previous) {
  const size_t size = dense_weights_.size();
  InterceptBounds bounds = {-kInfinity, kInfinity};
  const float leeway = std::max(previous.lowest - previous.highest, kTolerance) / 2;
  for (size_t i = 0; i < active_count_;) {
    Example& example = examples_[i];
    const float* dense = centered_.data() + example.slot * size;
    const float ideal_intercept = example.sign - Project(dense, example.vector);
    const float miss = ideal_intercept - static_cast<float>(intercept_ + penalty_ * imbalance_);
    const bool can_raise = example.alpha != (example.sign > 0 ? 1 : 0);
    const bool can_lower = example.alpha != (example.sign > 0 ? 0 : 1);
    if (can_raise) bounds.lowest = std::max(bounds.lowest, ideal_intercept);
    if (can_lower) bounds.highest = std::min(bounds.highest, ideal_intercept);
    if ((!can_raise && miss > leeway) || (!can_lower && miss < -leeway)) {
      std::swap(example, examples_[--active_count_]);
      continue;
    }
    ++i;
    const float alpha =
        std::clamp(example.alpha + example.sign * miss * example.inverse_curvature, 0.0F, 1.0F);
    if (alpha == example.alpha) continue;
    const float step = (alpha - example.alpha) * example.sign;
    example.alpha = alpha;
    imbalance_ += step;
    AddScaled(dense_weights_.data(), dense, step, size);
    for (const uint32_t indicator : coding_->set(example.vector)) {
      indicator_weights_[indicator] += step;
    }
  }
  intercept_ += penalty_ * imbalance_;
  return bounds;
}

void MarginSolver::Train(const VectorCoding& coding, std::span<const uint32_t> negatives,
                         std::span<const uint32_t> positives, const std::stop_token& stop) {
  coding_ = &coding;
  Prepare(negatives, positives);
  Random random(0);
  active_count_ = examples_.size();
  InterceptBounds bounds = {kInfinity, -kInfinity};
  size_t steps_since_full = 0;
  while (!stop.stop_requested()) {
    const bool full = active_count_ == examples_.size();
    steps_since_full = full ? 0 : steps_since_full + active_count_ + 1;
    random.Shuffle(std::span(examples_).first(active_count_));
    bounds = Sweep(bounds);
    const bool settled =
        bounds.lowest - bounds.highest <= kTolerance && std::abs(imbalance_) <= kTolerance;
    if (settled && full) break;
    // Polishing a wrongly shrunk problem is wasted, so all examples return now and then.
    if (settled || active_count_ == 0 || steps_since_full > 4 * examples_.size()) {
      active_count_ = examples_.size();
    }
  }
  intercept_ = (double{bounds.lowest} + bounds.highest) / 2 -
               Dot(dense_weights_.data(), center_.data(), center_.size());
}

double MarginSolver::Output(size_t vector) const {
  return Project(coding_->dense(vector), vector) + intercept_;
}

}  // namespace forewarn
