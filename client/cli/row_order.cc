#include "client/cli/row_order.h"

#include <algorithm>

#include "server/table/label_order.h"

namespace forewarn::cli {
namespace {

// Rows whose times keep rising are in their true order, however long the runs of one label.
bool InTimeOrder(const std::vector<v1::Sample>& samples) {
  const auto seconds = [](const v1::Sample& sample) { return sample.time().seconds(); };
  return std::ranges::is_sorted(samples, {}, seconds) &&
         seconds(samples.front()) < seconds(samples.back());
}

bool HasLabelBlocks(const std::vector<v1::Sample>& samples) {
  // The table gets no features: they are not needed, and ranking them costs more than reading.
  Table table(std::span<const v1::Feature>{});
  table.Append(samples);
  std::vector<Row> group_of(samples.size());
  for (Row row = 0; row < samples.size(); ++row) {
    const std::string& part = samples[row].part();
    group_of[row] =
        row > 0 && !part.empty() && part == samples[row - 1].part() ? group_of[row - 1] : row;
  }
  return ArrivesInLabelBlocks(table, group_of);
}

}  // namespace

std::string OrderRows(std::optional<bool> shuffle, uint64_t seed, DataFile& file) {
  if (file.samples.empty()) return "";
  if (shuffle == true) {
    ShuffleParts(file.features, seed, file.samples);
    return "The rows are taken in shuffled order.";
  }
  if (file.exported || InTimeOrder(file.samples)) return "";
  if (IsSortedByLabel(file.samples)) {
    ShuffleParts(file.features, 0, file.samples);
    return "The rows are sorted by label, so they are taken in shuffled order.";
  }
  if (shuffle.has_value() && HasLabelBlocks(file.samples)) {
    return "The labels come in blocks. Unless the line makes them so, pass --shuffle.";
  }
  return "";
}

}  // namespace forewarn::cli
