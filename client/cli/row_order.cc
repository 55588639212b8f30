#include "client/cli/row_order.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "client/files/parse/source.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "proto/origin.h"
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

// How a numeric feature moves through rows in which each label has a single block.
struct Movement {
  // Within a label, nearby rows have like values.
  bool slow = false;
  // It moves no faster where the label changes.
  bool runs_on = false;
};

Movement FindMovement(std::span<const v1::Sample> samples, int feature) {
  // Rows this far apart are seldom shots of one part.
  constexpr size_t kLag = 10;
  struct Mean {
    void Add(double value) {
      if (!std::isnan(value)) mean += (value - mean) / ++count;
    }
    double mean = 0;
    double count = 0;
  };
  std::map<std::string_view, Mean> levels;
  for (const v1::Sample& sample : samples) levels[sample.label()].Add(sample.numbers(feature));
  Mean product;
  Mean squared_product;
  Mean step_within;
  Mean step_across;
  for (size_t i = kLag; i < samples.size(); ++i) {
    const double before = samples[i - kLag].numbers(feature);
    const double now = samples[i].numbers(feature);
    const bool within = samples[i - kLag].label() == samples[i].label();
    (within ? step_within : step_across).Add((now - before) * (now - before));
    if (!within) continue;
    const double level = levels[samples[i].label()].mean;
    product.Add((now - level) * (before - level));
    squared_product.Add(std::pow((now - level) * (before - level), 2));
  }
  // The autocorrelation is above a half, and four standard errors above 0.
  return {.slow = 2 * product.mean > step_within.mean &&
                  product.mean > 4 * std::sqrt(squared_product.mean / product.count),
          .runs_on = step_across.mean <= 4 * step_within.mean};
}

// A line that fails once, at the start or the end of a file, also has each label in one block. Its
// slow features run on into the spell, whereas a sort key or a separate recording starts anew.
bool IsPlainlySorted(std::span<const v1::Sample> samples) {
  if (!IsSortedByLabel(samples)) return false;
  int slow = 0;
  int running_on = 0;
  for (int feature = 0; feature < samples[0].numbers_size(); ++feature) {
    const Movement movement = FindMovement(samples, feature);
    slow += movement.slow;
    running_on += movement.slow && movement.runs_on;
  }
  return slow == 0 || 2 * running_on < slow;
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
  const auto has_origin = [](const v1::Sample& sample) { return IsPicked(sample.origin()); };
  const std::span<const v1::Sample> unpicked(file.samples.begin(),
                                             std::ranges::find_if(file.samples, has_origin));
  if (IsPlainlySorted(unpicked)) {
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
