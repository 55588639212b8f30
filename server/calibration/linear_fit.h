#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace forewarn {

// The rows of a regression.
struct Observations {
  std::ptrdiff_t term_count = 0;
  // Row after row.
  std::vector<double> terms;
  std::vector<double> targets;
  std::vector<double> weights;
  // Rows of one family are left out together, and must be adjacent.
  std::vector<int> families;
};

struct LinearFitOptions {
  // The share of the targets that the fit should lie above: 0.5 minimises the absolute miss.
  double quantile = 0.5;
  // How often the rows are reweighted. 0 gives least squares.
  int rounds = 12;
  // The pull of each coefficient towards 0, as a share of what the rows say about it alone.
  double ridge = 1e-9;
};

struct LinearFit {
  std::vector<double> coefficients;
  // Each row's fitted value when its family is left out.
  std::vector<double> left_out;
  // The quantile loss of those values, summed by the given weights.
  double left_out_loss = 0;
  // The rows' weights in the last round.
  std::vector<double> last_weights;
  double r_squared = 0;
};

// Quantile regression by iteratively reweighted least squares.
LinearFit FitLinear(const Observations& observations, const LinearFitOptions& options);

// The least of the values that at least `share` of the weight does not exceed; 0 if there are none.
double Quantile(std::span<const double> values, std::span<const double> weights, double share);

}  // namespace forewarn
