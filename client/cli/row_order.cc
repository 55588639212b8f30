#include "client/cli/row_order.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "client/files/parse/source.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "proto/rules.h"
#include "server/table/label_order.h"

namespace forewarn::cli {
namespace {

bool HasLabelBlocks(std::span<const v1::Sample> samples) {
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

// How many of the samples from `start` on are no exact copy of an earlier one.
size_t CountNewValues(std::span<const v1::Sample> samples, size_t start) {
  absl::flat_hash_set<std::string> seen;
  size_t count = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    v1::Sample values;
    *values.mutable_numbers() = samples[i].numbers();
    *values.mutable_categories() = samples[i].categories();
    count += seen.insert(values.SerializeAsString()).second && i >= start;
  }
  return count;
}

// Where the samples' last run begins, if it lacks a label that was common until then, and is far
// longer than any earlier run without that label.
std::optional<size_t> FindAppendedRun(std::span<const v1::Sample> samples) {
  constexpr size_t kShortestRun = 20;
  struct Extent {
    size_t count = 0;
    size_t end = 0;
    size_t longest_gap = 0;
  };
  std::map<std::string_view, Extent> labels;
  for (size_t i = 0; i < samples.size(); ++i) {
    Extent& extent = labels[samples[i].label()];
    extent = {extent.count + 1, i + 1, std::max(extent.longest_gap, i - extent.end)};
  }
  for (const auto& [label, extent] : labels) {
    const size_t shortest = std::max(kShortestRun, 3 * extent.longest_gap);
    if (extent.end >= kShortestRun && 3 * extent.count >= extent.end &&
        samples.size() - extent.end >= shortest &&
        CountNewValues(samples, extent.end) >= shortest) {
      return extent.end;
    }
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::string> OrderRows(const FileOptions& options, uint64_t seed, bool may_ask,
                                      DataFile& file) {
  if (file.samples.empty() || options.keep_order) return "";
  if (options.shuffle == true) {
    ShuffleParts(file.features, seed, file.samples);
    return "The rows are taken in shuffled order.";
  }
  if (file.exported || file.in_time_order) return "";
  const auto has_origin = [](const v1::Sample& sample) {
    return sample.origin() != v1::ORIGIN_UNSPECIFIED;
  };
  const std::span<const v1::Sample> unpicked(file.samples.begin(),
                                             std::ranges::find_if(file.samples, has_origin));
  if (IsSortedByLabel(unpicked)) {
    ShuffleParts(file.features, 0, file.samples);
    return "The rows are sorted by label, so they are taken in shuffled order.";
  }
  if (!options.shuffle.has_value()) return "";
  const std::optional<size_t> start =
      options.reading.adds_features ? FindAppendedRun(unpicked) : std::nullopt;
  if (!start) {
    return HasLabelBlocks(unpicked)
               ? "The labels come in blocks. Unless the line makes them so, pass --shuffle."
               : "";
  }
  const std::string question = fmt::format(
      "last {0} rows, from line {1} on, have no {2} among them. Were they picked by hand? If so, "
      "pass --picked-from {1}",
      Count(unpicked.size() - *start), file.lines[*start], Quoted(unpicked[*start - 1].label()));
  if (!may_ask) return fmt::format("The {} --correct.", question);
  return Invalid(
      "{}: the {}. If the line made them in this order, pass --keep-order. If the file is merely "
      "sorted, pass --shuffle",
      DescribePath(options.path), question);
}

}  // namespace forewarn::cli
