#include "server/learners/boosting/softmax_loss.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>
#include <utility>

#include "server/learners/simd/panel_math.h"

namespace forewarn {
namespace {

// Keeps products of probabilities clear of the slow subnormal numbers.
constexpr float kLeastProbability = 1e-12F;
// A Newton step is wild where the second derivatives are tiny, as for a rare class. The ridge is
// added to their sum, and the step is limited too.
constexpr float kLeafRidge = 0.2F;
constexpr float kLongestStep = 4;

}  // namespace

SoftmaxLoss::SoftmaxLoss(std::vector<uint8_t> labels, std::span<const float> priors)
    : labels_(std::move(labels)),
      class_count_(priors.size()),
      quads_((class_count_ + 3) / 4),
      targets_(class_count_ * quads_) {
  std::vector<Quad> start(quads_);
  for (size_t c = 0; c < class_count_; ++c) {
    start[c / 4][c % 4] = priors[c];
    targets_[c * quads_ + c / 4][c % 4] = 1;
  }
  probabilities_.reserve(labels_.size() * quads_);
  for (const uint8_t label : labels_) {
    probabilities_.insert(probabilities_.end(), start.begin(), start.end());
    misses_.push_back(1 - priors[label]);
    total_miss_ += misses_.back();
  }
}

void SoftmaxLoss::Draw(float size, Random& random, GradientSample& sample) const {
  const auto chance_per_miss = static_cast<float>(size / total_miss_);
  sample.rows.resize(labels_.size());
  size_t count = 0;
  for (uint32_t row = 0; row < labels_.size(); ++row) {
    sample.rows[count] = row;
    count += random.Unit() < misses_[row] * chance_per_miss;
  }
  sample.rows.resize(count);

  // Each class adds to one of the three gradients, with either sign.
  std::vector<uint8_t> classes(class_count_);
  std::iota(classes.begin(), classes.end(), 0);
  random.Shuffle(classes);
  std::vector<std::array<Quad, 3>> signs(quads_);
  for (size_t i = 0; i < class_count_; ++i) {
    signs[classes[i] / 4][i % 3][classes[i] % 4] = i / 3 % 2 == 0 ? 1 : -1;
  }

  sample.derivatives.resize(count);
  for (size_t i = 0; i < count; ++i) {
    const uint32_t row = sample.rows[i];
    std::array<Quad, 4> sums = {};
    for (size_t q = 0; q < quads_; ++q) {
      const Quad probability = probabilities_[row * quads_ + q];
      const Quad gradient = targets_[labels_[row] * quads_ + q] - probability;
      for (size_t k = 0; k < 3; ++k) sums[k] += signs[q][k] * gradient;
      sums[3] += probability * (1 - probability);
    }
    sums = Transposed(sums.data());
    sample.derivatives[i] =
        (sums[0] + sums[1] + sums[2] + sums[3]) / std::min(misses_[row] * chance_per_miss, 1.0F);
  }
}

std::vector<Quad> SoftmaxLoss::Step(std::span<const uint8_t> leaves, size_t leaf_count,
                                    float rate) {
  const size_t quads = quads_;
  std::vector<Quad> values(leaf_count * quads);
  std::vector<Quad> weights(values.size(), QuadOf(kLeafRidge));
  for (size_t q = 0; q < quads; ++q) {
    for (size_t row = 0; row < leaves.size(); ++row) {
      const Quad probability = probabilities_[row * quads + q];
      values[leaves[row] * quads + q] += targets_[labels_[row] * quads + q] - probability;
      weights[leaves[row] * quads + q] += probability * (1 - probability);
    }
  }
  // Each class steps as if the others stood still, which overshoots by this much (Friedman 2001).
  const float overshoot = class_count_ / (class_count_ - 1.0F);
  const float scale = rate / overshoot * std::numbers::log2e_v<float>;
  std::vector<float> factors(4 * values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const Quad longest = QuadOf(kLongestStep);
    values[i] = scale * Larger(Smaller(values[i] / weights[i], longest), -longest);
    for (size_t lane = 0; lane < 4; ++lane) factors[4 * i + lane] = -values[i][lane];
  }
  RaiseHalfTo(factors.data(), factors.size());

  // Multiplying by a leaf's factors saves raising to a power for each row.
  double total_miss = 0;
  for (size_t row = 0; row < leaves.size(); ++row) {
    Quad* const probability = &probabilities_[row * quads];
    Quad sum = {};
    for (size_t q = 0; q < quads; ++q) {
      const Quad factor = LoadQuad(&factors[4 * (leaves[row] * quads + q)]);
      probability[q] = Larger(probability[q] * factor, QuadOf(kLeastProbability));
      sum += probability[q];
    }
    const float inverse = 1 / SumOf(sum);
    for (size_t q = 0; q < quads; ++q) probability[q] *= inverse;
    misses_[row] = 1 - probability[labels_[row] / 4][labels_[row] % 4];
    total_miss += misses_[row];
  }
  total_miss_ = total_miss;
  return values;
}

}  // namespace forewarn
