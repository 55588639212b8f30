#include "server/learners/kernels/kernel_solver.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "server/learners/simd/quad.h"

namespace forewarn {
namespace {

using Square = std::array<float, kPanelWidth * kPanelWidth>;

Square Mirrored(const Square& square) {
  Square mirrored;
  for (size_t i = 0; i < kPanelWidth; i += 4) {
    for (size_t j = 0; j < kPanelWidth; j += 4) {
      std::array<Quad, 4> block = {};
      for (size_t k = 0; k < 4; ++k) block[k] = LoadQuad(&square[(i + k) * kPanelWidth + j]);
      block = Transposed(block.data());
      for (size_t k = 0; k < 4; ++k) {
        std::memcpy(&mirrored[(j + k) * kPanelWidth + i], &block[k], sizeof(Quad));
      }
    }
  }
  return mirrored;
}

}  // namespace

std::vector<float> KernelSolver::Solve(const KernelPoints& points, std::span<const uint8_t> labels,
                                       std::span<const float> priors, Random& random,
                                       const std::stop_token& stop) {
  // Only a safeguard: a few dozen passes reach the tolerance.
  constexpr int kMostPasses = 100;
  const size_t size = points.padded_count();
  const size_t class_count = priors.size();
  // Of two classes, the second's machine mirrors the first's.
  const size_t machines = class_count == 2 ? 1 : class_count;
  FillMatrix(points, stop);
  std::vector<float> weights(labels.size() * class_count);
  std::vector<float> outputs;
  for (const float prior : priors.first(machines)) outputs.insert(outputs.end(), size, prior);
  std::vector<uint32_t> order(labels.size());
  std::iota(order.begin(), order.end(), 0);
  bool moved = true;
  for (int pass = 0; pass < kMostPasses && moved && !stop.stop_requested(); ++pass) {
    moved = false;
    random.Shuffle(order);
    for (const uint32_t i : order) {
      for (size_t c = 0; c < machines; ++c) {
        float& weight = weights[i * class_count + c];
        const bool own = labels[i] == c;
        const float lack = (own ? 1.0F : 0.0F) - outputs[c * size + i] - kRidge * weight;
        const float unbounded = weight + lack / (1 + kRidge);
        const float best = own ? std::max(unbounded, 0.0F) : std::min(unbounded, 0.0F);
        if (std::abs(best - weight) < kTolerance) continue;
        AddMultiple((best - weight) / kFixedPointOne, &matrix_[i * size], size, &outputs[c * size]);
        weight = best;
        moved = true;
      }
    }
  }
  if (class_count == 2) {
    for (size_t i = 0; i < weights.size(); i += 2) weights[i + 1] = -weights[i];
  }
  return weights;
}

// Kernel values lie in [0, 1]. Sixteen bits halve the matrix, and err by far less than the ridge.
void KernelSolver::FillMatrix(const KernelPoints& points, const std::stop_token& stop) {
  const size_t size = points.padded_count();
  // Growing by resize would hold the old matrix and the new one at once.
  if (matrix_.size() < size * size) {
    matrix_ = std::vector<uint16_t>();
    matrix_.resize(size * size);
  }
  // A square at a time, so that both panels of points stay in the cache.
  Square square = {};
  const auto store = [&](const Square& values, size_t top, size_t left) {
    for (size_t i = 0; i < kPanelWidth; i += kTileHeight) {
      StoreFixedPoint(&values[i * kPanelWidth], size, &matrix_[(top + i) * size + left]);
    }
  };
  for (size_t top = 0; top < size && !stop.stop_requested(); top += kPanelWidth) {
    for (size_t left = 0; left <= top; left += kPanelWidth) {
      for (size_t i = 0; i < kPanelWidth; i += kTileHeight) {
        points.KernelTile(top + i, points, left / kPanelWidth, &square[i * kPanelWidth]);
      }
      store(square, top, left);
      if (left < top) store(Mirrored(square), left, top);
    }
  }
}

}  // namespace forewarn
