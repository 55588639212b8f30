#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/common_categories.h"
#include "server/learners/fold.h"
#include "server/learners/learner.h"

namespace forewarn {

// Turns rows into points. A number is standardised, and each common category has an axis of its
// own. The points are scaled so that the kernel of two is 2 to the power of minus half their
// squared distance.
struct KernelAxes {
  struct Numeric {
    // Outliers count as lying this many times the usual range beyond it.
    static constexpr double kFarthest = 1;

    uint32_t feature = 0;
    // The usual range. A number's position in it is 0 at `low` and 1 at `high`.
    double low = 0;
    double high = 0;
    // The coordinate is (position - mean) * factor, or 0 for a missing number.
    double mean = 0;
    double factor = 0;
  };

  struct Nominal {
    uint32_t feature = 0;
    CommonCategories categories;
  };

  std::vector<Numeric> numeric;
  std::vector<Nominal> nominal;
  // A category's coordinate on its own axis.
  float indicator = 0;
  size_t count = 0;
};

KernelAxes ChooseAxes(const Fold& fold);

// A bound on KernelAxes::count.
size_t MostKernelAxes(const TableSize& size);

// The rows' points in panels, a point to a column and an axis to a row. The last panel is filled
// up with the origin.
std::vector<float> ToPoints(const KernelAxes& axes, std::span<const Column> features,
                            std::span<const Row> rows);

// The scalar product of `direction` and each of the first `count` points, which are in panels.
std::vector<float> Project(std::span<const float> points, size_t count,
                           std::span<const float> direction);

// The same for the rows' points.
std::vector<float> Project(const KernelAxes& axes, std::span<const Column> features,
                           std::span<const Row> rows, std::span<const float> direction);

}  // namespace forewarn
