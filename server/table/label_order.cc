#include "server/table/label_order.h"

#include <algorithm>
#include <numeric>

#include "common/random.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

// Whether the label changes at most `share` as often as it would after a shuffle.
bool ChangesRarely(std::span<const uint32_t> labels, double share) {
  // With fewer expected changes, a shuffle can look like blocks.
  constexpr double kFewestExpected = 15;
  std::vector<double> sizes(kMaxClasses);
  double changes = 0;
  for (size_t i = 0; i < labels.size(); ++i) {
    ++sizes[labels[i]];
    changes += i > 0 && labels[i] != labels[i - 1];
  }
  double expected = 0;
  for (const double size : sizes) expected += size > 0 ? size * (1 - size / labels.size()) : 0;
  return expected >= kFewestExpected && changes <= share * expected;
}

}  // namespace

bool IsSortedByLabel(std::span<const v1::Sample> samples) {
  Dictionary classes;
  std::vector<uint32_t> labels;
  labels.reserve(samples.size());
  for (const v1::Sample& sample : samples) labels.push_back(classes.Add(sample.label()));
  // Labels are numbered as they first appear, so the numbers rise only if none comes back.
  return classes.size() <= kMaxClasses && std::ranges::is_sorted(labels) &&
         ChangesRarely(labels, 0.25);
}

void ShuffleParts(std::span<const v1::Feature> features, uint64_t seed,
                  std::vector<v1::Sample>& samples) {
  Table table(features);
  table.Append(samples);
  const std::vector<Row> group_of = FindGroups(table);
  std::vector<Row> order(samples.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Row row) { return DeriveSeed(seed, group_of[row]); });
  std::vector<v1::Sample> shuffled;
  shuffled.reserve(samples.size());
  for (const Row row : order) shuffled.push_back(std::move(samples[row]));
  samples = std::move(shuffled);
}

bool ArrivesInLabelBlocks(const Table& table, std::span<const Row> group_of) {
  std::vector<uint32_t> labels;
  for (const Row row : ListGroups(group_of)) labels.push_back(table.labels().codes()[row]);
  return ChangesRarely(labels, 0.125);
}

}  // namespace forewarn
