#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/random.h"
#include "server/learners/boosting/histogram_grower.h"
#include "server/learners/simd/quad.h"

namespace forewarn {

// The training rows' class probabilities under the trees so far, and the derivatives of their
// logarithmic loss.
class SoftmaxLoss {
 public:
  SoftmaxLoss(std::vector<uint8_t> labels, std::span<const float> priors);

  // The mean probability that rows give to classes other than their own.
  float MeanMiss() const { return total_miss_ / labels_.size(); }

  // Draws up to about `size` rows, the badly predicted ones more often, and weighs them so that
  // sums stay unbiased (Ibragimov and Gusev 2019). The classes' gradients are folded into three at
  // random (Iosipoi and Vakhrushev 2022), so growing a tree costs the same for any number of them.
  void Draw(float size, Random& random, GradientSample& sample) const;

  // Returns BoostedTree::values for a tree that has each row in the given leaf: a Newton step
  // times `rate`. Moves the probabilities by that step.
  std::vector<Quad> Step(std::span<const uint8_t> leaves, size_t leaf_count, float rate);

 private:
  std::vector<uint8_t> labels_;
  size_t class_count_;
  size_t quads_;
  // For each class, 1 in its own place and 0 in the others.
  std::vector<Quad> targets_;
  std::vector<Quad> probabilities_;
  std::vector<float> misses_;
  double total_miss_ = 0;
};

}  // namespace forewarn
