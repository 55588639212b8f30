#include "server/measure/evidence/drift_causes.h"

#include <algorithm>

namespace forewarn {
namespace {

constexpr size_t kMostFeatures = 3;
constexpr uint64_t kNumericBins = 6;
constexpr double kFalseNamingRisk = 0.01;

// Whether and how clearly some range or category of the column, or its absence, has grown.
double Movement(const Column& column, std::span<const double> weights, Row onset, double risk) {
  const uint32_t bins = column.numeric() ? kNumericBins : column.cardinality();
  std::vector<double> earlier(bins + 1);
  std::vector<double> latest(bins + 1);
  double earlier_total = 0;
  double latest_total = 0;
  for (Row row = 0; row < weights.size(); ++row) {
    const uint32_t code = column.codes()[row];
    const uint32_t bin = code == kMissing ? bins : uint64_t{code} * bins / column.cardinality();
    (row < onset ? earlier : latest)[bin] += weights[row];
    (row < onset ? earlier_total : latest_total) += weights[row];
  }
  double largest = 0;
  for (uint32_t bin = 0; bin <= bins; ++bin) {
    largest = std::max(largest, Excess({latest[bin], latest_total}, {earlier[bin], earlier_total}));
  }
  return largest > CriticalExcess(risk / (bins + 1)) ? largest : 0;
}

}  // namespace

std::string FindErringLot(const Table& table, const RowErrors& errors,
                          std::span<const double> weights, Row onset, double usual_error) {
  const auto lots = table.lots().codes();
  std::vector<double> surplus(table.lots().cardinality());
  double total_surplus = 0;
  for (Row row = onset; row < table.row_count(); ++row) {
    if (!IsTested(errors[row])) continue;
    const double extra = (errors[row] - usual_error) * weights[row];
    total_surplus += extra;
    if (lots[row] != kMissing) surplus[lots[row]] += extra;
  }
  const auto worst = std::ranges::max_element(surplus);
  if (worst == surplus.end() || *worst <= total_surplus / 2) return "";
  const uint32_t lot = worst - surplus.begin();
  const auto share = [lot](std::span<const uint32_t> rows) {
    return static_cast<double>(std::ranges::count(rows, lot)) / rows.size();
  };
  const bool is_new = share(lots.subspan(onset)) > 2 * share(lots.first(onset));
  return is_new ? table.lots().categories().text(lot) : "";
}

std::vector<std::string> FindMovedFeatures(const Table& table, std::span<const double> weights,
                                           Row onset) {
  std::vector<std::pair<double, std::string>> movements;
  for (const Column& column : table.features()) {
    const double movement =
        Movement(column, weights, onset, kFalseNamingRisk / table.features().size());
    if (movement > 0) movements.emplace_back(-movement, column.name());
  }
  std::ranges::sort(movements);
  std::vector<std::string> names(std::min(movements.size(), kMostFeatures));
  for (size_t i = 0; i < names.size(); ++i) names[i] = movements[i].second;
  return names;
}

}  // namespace forewarn
