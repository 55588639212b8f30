#include "server/measure/cross_validation.h"

#include <unordered_map>

namespace forewarn {

std::vector<double> PartWeights(const CrossValidation& validation) {
  const auto labels = validation.table.labels().codes();
  const auto key = [&](Row row) {
    return uint64_t{validation.group_of[row]} * kMaxClasses + labels[row];
  };
  std::unordered_map<uint64_t, int> sizes(labels.size());
  for (Row row = 0; row < labels.size(); ++row) ++sizes[key(row)];
  std::vector<double> weights(labels.size());
  for (Row row = 0; row < labels.size(); ++row) weights[row] = 1.0 / sizes[key(row)];
  return weights;
}

std::vector<double> WeighClasses(const Table& table, std::span<const double> weights) {
  std::vector<double> parts(table.class_count());
  for (Row row = 0; row < weights.size(); ++row) parts[table.labels().codes()[row]] += weights[row];
  return parts;
}

}  // namespace forewarn
