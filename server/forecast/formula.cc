#include "server/forecast/formula.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace forewarn {

absl::StatusOr<Product> Product::Parse(const std::string& name) {
  Product product;
  const std::vector<std::string> factors = absl::StrSplit(name, '*');
  for (const std::string& factor : factors) {
    const std::optional<int> input = FindInput(factor);
    if (!input) {
      return absl::FailedPreconditionError(absl::StrCat("the calibration uses an unknown input, '",
                                                        factor, "'; activate another calibration"));
    }
    product.factors_.push_back(*input);
  }
  return product;
}

absl::StatusOr<Formula> Formula::Parse(const v1::Regression& regression) {
  Formula formula;
  for (const v1::Term& term : regression.terms()) {
    auto product = Product::Parse(term.name());
    if (!product.ok()) return product.status();
    formula.products_.push_back(*std::move(product));
    formula.coefficients_.push_back(term.coefficient());
  }
  return formula;
}

absl::StatusOr<Formula> Formula::Find(const v1::Calibration& calibration,
                                      std::string_view quantity) {
  for (const v1::Regression& regression : calibration.regressions()) {
    if (regression.quantity() == quantity && regression.learner().empty()) return Parse(regression);
  }
  return absl::FailedPreconditionError("the calibration is incomplete; activate another");
}

double Formula::operator()(const Inputs& inputs) const {
  double sum = 0;
  for (size_t i = 0; i < products_.size(); ++i) sum += coefficients_[i] * products_[i](inputs);
  return sum;
}

v1::Regression MakeRegression(const std::string& quantity, std::span<const std::string> terms,
                              std::span<const double> coefficients) {
  v1::Regression regression;
  regression.set_quantity(quantity);
  for (size_t i = 0; i < terms.size(); ++i) {
    v1::Term& term = *regression.add_terms();
    term.set_name(terms[i]);
    term.set_coefficient(coefficients[i]);
  }
  return regression;
}

}  // namespace forewarn
