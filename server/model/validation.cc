#include "server/model/validation.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "common/statistics.h"
#include "common/status_macros.h"
#include "proto/rules.h"
#include "proto/settings.h"
#include "server/table/groups.h"
#include "server/table/sample_view.h"
#include "server/verdict/operating_point.h"

namespace forewarn {
namespace {

absl::Status RemoveSeen(const Classifier& classifier, const ValidationOptions& options,
                        std::vector<v1::Sample>& samples) {
  const SeenRows& seen = classifier.seen_rows();
  const std::vector<bool> copies =
      seen.FindCopies(HashValues(classifier.coder().Code(samples), samples.size()));
  const size_t count = samples.size();
  std::string example;
  size_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    const char* sign = options.stored_ids.contains(samples[i].id()) ? "ID"
                       : seen.HasPart(samples[i].part())            ? "part"
                       : seen.HasLot(samples[i].lot())              ? "lot"
                       : copies[i]                                  ? "values"
                                                                    : nullptr;
    if (sign == nullptr) {
      samples[kept++].Swap(&samples[i]);
    } else if (example.empty()) {
      example = fmt::format("row {} ({}), whose {} it knows", i + 1, Quoted(samples[i].id()), sign);
    }
  }
  samples.resize(kept);
  if (kept == count || (options.skip_seen && kept > 0)) return absl::OkStatus();
  return absl::AlreadyExistsError(fmt::format(
      "the station has seen {} of the {}, such as {}. Only new parts can test a classifier",
      Count(count - kept), Counted(count, "row"), example));
}

// The samples as the learners would see them.
absl::StatusOr<Table> ViewedTable(const Classifier& classifier, std::vector<v1::Sample> samples) {
  const SampleView view(classifier.coder().features(), classifier.promise().settings());
  absl::flat_hash_set<std::string> labels;
  for (v1::Sample& sample : samples) {
    view.Apply(sample);
    labels.insert(sample.label());
  }
  if (labels.size() > kMaxClasses) {
    return Invalid("the rows have {} labels; the limit is {}", labels.size(), kMaxClasses);
  }
  if (std::ranges::none_of(classifier.labels(),
                           [&](const std::string& label) { return labels.contains(label); })) {
    return Invalid("no row has a label that the classifier knows, such as {}; the first has {}",
                   Quoted(classifier.labels().front()), Quoted(samples.front().label()));
  }
  Table table(view.features());
  table.Append(samples);
  return table;
}

// Each part that has rows at risk counts once, by the share of them that were misjudged.
v1::ValidatedRate RateByPart(std::span<const Tally> parts, std::optional<double> limit) {
  Tally all;
  for (const Tally part : parts) all.Add(part.rate(), part.total > 0);
  v1::ValidatedRate rate;
  rate.set_count(all.count);
  rate.set_part_count(all.total);
  rate.set_rate(all.rate());
  rate.set_lower(LowerBound(all.count, all.total));
  rate.set_upper(UpperBound(all.count, all.total));
  if (!limit) return rate;
  rate.set_limit(*limit);
  rate.set_outcome(rate.lower() > *limit   ? v1::OUTCOME_BROKEN
                   : rate.upper() > *limit ? v1::OUTCOME_UNDECIDED
                                           : v1::OUTCOME_CONFIRMED);
  return rate;
}

std::optional<double> LimitIf(bool is_set, double limit) {
  return is_set ? std::optional(limit) : std::nullopt;
}

}  // namespace

absl::StatusOr<v1::ValidateResponse> Validate(const Classifier& classifier,
                                              std::vector<v1::Sample> samples,
                                              const ValidationOptions& options) {
  if (samples.empty()) return Invalid("there are no labelled rows");
  const size_t given = samples.size();
  FOREWARN_RETURN_IF_ERROR(RemoveSeen(classifier, options, samples));
  const Predictions predictions = classifier.Predict(samples, options.effort);
  if (options.effort.stop.stop_requested()) return absl::CancelledError("cancelled");
  FOREWARN_ASSIGN_OR_RETURN(const Table table, ViewedTable(classifier, std::move(samples)));

  const v1::Promise& promise = classifier.promise();
  const v1::Settings& settings = promise.settings();
  const std::vector<Row> group_of = FindGroups(table);
  std::vector<Tally> errors(group_of.size());
  std::vector<Tally> escapes(group_of.size());
  std::vector<Tally> overkills(group_of.size());
  for (Row row = 0; row < table.row_count(); ++row) {
    const std::string& label = table.labels().categories().text(table.labels().codes()[row]);
    const std::string& answer = classifier.labels()[predictions.classes[row]];
    const bool good = label == settings.good_label();
    const bool passes = answer == settings.good_label();
    errors[group_of[row]].Add(answer != label, 1);
    (good ? overkills : escapes)[group_of[row]].Add(passes != good, 1);
  }

  v1::ValidateResponse result;
  *result.mutable_promise() = promise;
  result.set_row_count(table.row_count());
  result.set_seen_count(given - table.row_count());
  *result.mutable_error() = RateByPart(
      errors, HasGoal(settings) ? LimitIf(settings.has_target_error(), settings.target_error())
                                : promise.error().upper());
  result.set_outcome(result.error().outcome());
  if (!settings.has_good_label()) return result;
  // As in a verdict, a limit on one of these implies one on the other.
  const ByMistake<double> limits = LimitsOf(settings);
  *result.mutable_escape() = RateByPart(escapes, LimitIf(HasRateLimits(settings), limits[kEscape]));
  *result.mutable_overkill() =
      RateByPart(overkills, LimitIf(HasRateLimits(settings), limits[kOverkill]));
  result.set_outcome(
      std::max({result.outcome(), result.escape().outcome(), result.overkill().outcome()}));
  return result;
}

}  // namespace forewarn
