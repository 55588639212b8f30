#pragma once

#include <cstddef>

// Costly functions, evaluated with the widest vectors that the processor has. Each array must have
// room for kVectorPadding values beyond `count`.
namespace forewarn {

inline constexpr size_t kVectorPadding = 8;

size_t FloatsPerVector();

// Replaces each part x with x log2 x + y log2 y, where y is the rest of its total.
void SplitTerms(double* parts, const double* totals, size_t count);

// Replaces each number with the nearest whole number of steps. A half, or a value within rounding
// error of one, goes to the even number, so that the numbers' unit does not matter.
void RoundToSteps(double* numbers, size_t count, double step);

// The natural logarithm of a normal distribution's mass within 1/2 of each value, the mass being
// at least 1e-75. Both tails are equally accurate.
void LogNormalMasses(const double* values, size_t count, double mean, double deviation,
                     double* log_masses);

}  // namespace forewarn
