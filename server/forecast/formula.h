#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "server/forecast/inputs.h"

namespace forewarn {

// One input or a product of several, as a regression's term names it: "headroom*variance".
class Product {
 public:
  static absl::StatusOr<Product> Parse(const std::string& name);

  double operator()(const Inputs& inputs) const {
    double product = 1;
    for (const int factor : factors_) product *= inputs[factor];
    return product;
  }

 private:
  std::vector<int> factors_;
};

// A stored regression, ready to evaluate.
class Formula {
 public:
  static absl::StatusOr<Formula> Parse(const v1::Regression& regression);

  // The calibration's regression of this quantity for all learners. Fails if it has none.
  static absl::StatusOr<Formula> Find(const v1::Calibration& calibration,
                                      std::string_view quantity);

  double operator()(const Inputs& inputs) const;

 private:
  std::vector<Product> products_;
  std::vector<double> coefficients_;
};

v1::Regression MakeRegression(const std::string& quantity, std::span<const std::string> terms,
                              std::span<const double> coefficients);

}  // namespace forewarn
