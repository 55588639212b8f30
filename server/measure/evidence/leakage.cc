#include "server/measure/evidence/leakage.h"

#include <algorithm>
#include <vector>

#include "server/table/groups.h"

namespace forewarn {
namespace {

// If more features than this each predict the label, the task is simply easy.
constexpr size_t kMostGiveaways = 3;

// Boyer and Moore's vote, which finds the label of a majority if there is one.
struct Majority {
  uint32_t label = kMissing;
  uint32_t lead = 0;

  void Add(uint32_t vote) {
    if (lead == 0) label = vote;
    lead += label == vote ? 1 : -1;
  }
};

// The length of a rule that reads the label off the column: its branches plus its exceptions.
// Neighbouring numbers with one label share a branch.
uint32_t RuleLength(const Column& column, std::span<const uint32_t> labels,
                    std::span<const Row> rows) {
  std::vector<Majority> majorities(column.cardinality() + 1);
  const auto majority_of = [&](Row row) -> Majority& {
    return majorities[std::min(column.codes()[row], column.cardinality())];
  };
  for (const Row row : rows) majority_of(row).Add(labels[row]);
  uint32_t length = 0;
  for (const Row row : rows) length += majority_of(row).label != labels[row];
  uint32_t previous = kMissing;
  for (const Majority& majority : majorities) {
    if (majority.label == kMissing) continue;
    length += !column.numeric() || majority.label != previous;
    previous = majority.label;
  }
  return length;
}

}  // namespace

std::string FindLeakingFeature(const Table& table, std::span<const Row> group_of) {
  const auto labels = table.labels().codes();
  const std::vector<Row> rows = ListGroups(group_of);
  std::vector<uint32_t> class_sizes(table.class_count());
  for (const Row row : rows) ++class_sizes[labels[row]];
  if (rows.empty()) return "";
  const uint32_t guess_length = rows.size() - std::ranges::max(class_sizes);
  const uint32_t longest = std::min(2 * table.class_count() + guess_length / 20, guess_length / 4);

  std::vector<std::pair<uint32_t, std::string>> giveaways;
  for (const Column& column : table.features()) {
    const uint32_t length = RuleLength(column, labels, rows);
    if (length <= longest) giveaways.emplace_back(length, column.name());
  }
  if (giveaways.empty() ||
      giveaways.size() > std::min(kMostGiveaways, table.features().size() / 2)) {
    return "";
  }
  return std::ranges::min(giveaways).second;
}

}  // namespace forewarn
