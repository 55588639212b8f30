#include "server/table/lookup.h"

#include <algorithm>

#include "server/table/table.h"

namespace forewarn {
namespace {

constexpr uint32_t kFewestGuessErrors = 10;

}  // namespace

std::vector<uint32_t> KeysOf(const Column& column, std::span<const Row> rows) {
  std::vector<uint32_t> keys(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    keys[i] = std::min(column.codes()[rows[i]], column.cardinality());
  }
  return keys;
}

// Boyer and Moore's vote.
std::vector<uint32_t> MajorityLabels(std::span<const uint32_t> keys,
                                     std::span<const uint32_t> labels) {
  std::vector<uint32_t> majorities(keys.empty() ? 0 : std::ranges::max(keys) + 1, kMissing);
  std::vector<int> leads(majorities.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    if (leads[keys[i]] == 0) majorities[keys[i]] = labels[i];
    leads[keys[i]] += majorities[keys[i]] == labels[i] ? 1 : -1;
  }
  return majorities;
}

uint32_t CommonestLabel(std::span<const uint32_t> labels) {
  std::vector<uint32_t> sizes(kMaxClasses);
  for (const uint32_t label : labels) ++sizes[label];
  return std::ranges::max_element(sizes) - sizes.begin();
}

uint32_t CountGuessErrors(std::span<const uint32_t> labels) {
  return labels.size() - std::ranges::count(labels, CommonestLabel(labels));
}

double LookupErrorShare(std::span<const uint32_t> keys, std::span<const uint32_t> labels) {
  const uint32_t guess_errors = CountGuessErrors(labels);
  if (guess_errors < kFewestGuessErrors) return 1;
  const std::vector<uint32_t> majorities = MajorityLabels(keys, labels);
  std::vector<int> leads(majorities.size());
  std::vector<int> sizes(majorities.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    leads[keys[i]] += majorities[keys[i]] == labels[i] ? 1 : -1;
    ++sizes[keys[i]];
  }
  const uint32_t guess = CommonestLabel(labels);
  uint32_t errors = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    const uint32_t key = keys[i];
    // The majority must last without the row's own vote.
    errors += sizes[key] == 1 ? labels[i] != guess : labels[i] != majorities[key] || leads[key] < 2;
  }
  return 1.0 * errors / guess_errors;
}

}  // namespace forewarn
