#include "server/measure/row_errors.h"

#include <algorithm>

namespace forewarn {

RowErrors CountRowErrors(const Table& table, std::span<const Split> splits,
                         std::span<const Predictions> trials) {
  const std::span<const uint32_t> labels = table.labels().codes();
  RowErrors errors(labels.size());
  std::vector<float> tests(labels.size());
  for (size_t fit = 0; fit < trials.size(); ++fit) {
    const std::vector<Row>& rows = splits[fit].test;
    for (size_t i = 0; i < rows.size(); ++i) {
      errors[rows[i]] += trials[fit].classes[i] != labels[rows[i]];
      ++tests[rows[i]];
    }
  }
  for (Row row = 0; row < errors.size(); ++row) {
    errors[row] = tests[row] > 0 ? errors[row] / tests[row] : NAN;
  }
  return errors;
}

RowErrors GuessErrors(const Table& table, uint32_t guess) {
  RowErrors errors;
  errors.reserve(table.row_count());
  for (const uint32_t label : table.labels().codes()) errors.push_back(label != guess);
  return errors;
}

Tally SumErrors(const RowErrors& errors, std::span<const double> weights, Row first, Row end) {
  Tally sum;
  for (Row row = first; row < std::min<size_t>(end, errors.size()); ++row) {
    if (IsTested(errors[row])) sum.Add(errors[row], weights[row]);
  }
  return sum;
}

}  // namespace forewarn
