#include "client/cli/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <utility>

#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "client/cli/row_order.h"
#include "client/files/parse/source.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "proto/wording.h"

namespace forewarn::cli {
namespace {

// Commonest first.
using LabelCounts = std::vector<std::pair<std::string, int>>;

LabelCounts CountLabels(const std::vector<v1::Sample>& samples) {
  std::map<std::string, int> counts;
  for (const v1::Sample& sample : samples) ++counts[sample.label()];
  LabelCounts ordered(counts.begin(), counts.end());
  std::ranges::stable_sort(ordered, std::greater<>(), &std::pair<std::string, int>::second);
  return ordered;
}

// The first line names the file, and the others give details.
std::vector<std::string> DescribeReading(const std::string& path, const DataFile& file,
                                         const LabelCounts& labels) {
  std::vector<std::string> lines;
  lines.push_back(fmt::format("Read {} from {} ({}).",
                              Counted(file.samples.size() + file.waiting.size(), "row"),
                              DescribePath(path), file.format));
  std::vector<std::string> classes;
  classes.reserve(labels.size());
  for (const auto& [label, count] : labels) {
    classes.push_back(fmt::format("{} ({})", label, Count(count)));
  }
  if (!file.label_column.empty()) {
    lines.push_back(fmt::format("Label: column {}, {}{}{}", Quoted(file.label_column),
                                Counted(classes.size(), "class", "classes"),
                                classes.empty() ? "" : ": ", Abridged(classes)));
    if (!file.waiting.empty()) {
      lines.push_back(fmt::format("Waiting for a label: {}", Counted(file.waiting.size(), "row")));
    }
  }
  const Columns columns = Columns::Of(file.features);
  lines.push_back(
      fmt::format("Features: {} numeric, {} nominal{}", Count(columns.numeric.size()),
                  Count(columns.nominal.size()),
                  columns.nominal.empty() ? "" : fmt::format(" ({})", Abridged(columns.nominal))));
  std::vector<std::string> added;
  for (const v1::Feature& feature : std::span(file.features).last(file.added_feature_count))
    added.push_back(feature.name());
  if (!added.empty()) lines.push_back("New to the station: " + Abridged(added));
  std::vector<std::string> set_aside;
  set_aside.reserve(file.set_aside.size());
  for (const SetAsideColumn& column : file.set_aside) {
    set_aside.push_back(fmt::format("{} ({})", column.name, column.reason));
  }
  if (!set_aside.empty()) lines.push_back("Not learned from: " + Abridged(set_aside));
  constexpr size_t kMostNotes = 10;
  for (size_t i = 0; i < std::min(file.notes.size(), kMostNotes); ++i) {
    lines.push_back(file.notes[i]);
  }
  if (file.notes.size() > kMostNotes) {
    lines.push_back(fmt::format("And {}.", Counted(file.notes.size() - kMostNotes, "more note")));
  }
  return lines;
}

absl::StatusOr<DataFile> ReadForStation(const FileOptions& file, const v1::Station* station) {
  ReadOptions options = file.reading;
  if (station != nullptr) {
    options.station_features.assign(station->features().begin(), station->features().end());
    const auto& ignored = station->settings().ignore().features();
    options.station_ignored.assign(ignored.begin(), ignored.end());
    options.station_labels.assign(station->labels().begin(), station->labels().end());
    options.station_mapping = station->column_mapping();
    if (options.good_label.empty()) options.good_label = station->settings().good_label();
    if (!file.first) options.max_rows = kMaxSamples;
  }
  const Progress progress("Reading " + DescribePath(file.path));
  return ReadDataFile(file.path, options);
}

absl::Status SetOrigins(const FileOptions& options, DataFile& file) {
  if (options.origin == v1::ORIGIN_UNSPECIFIED && !options.picked_from) return absl::OkStatus();
  const size_t first =
      std::ranges::lower_bound(file.lines, options.picked_from.value_or(0)) - file.lines.begin();
  if (options.picked_from && first == file.samples.size()) {
    return Invalid("--picked-from {}: no labelled row is on that line or after it",
                   *options.picked_from);
  }
  for (size_t i = first; i < file.samples.size(); ++i) {
    file.samples[i].set_origin(options.origin == v1::ORIGIN_UNSPECIFIED ? v1::ORIGIN_PICKED
                                                                        : options.origin);
  }
  return absl::OkStatus();
}

// Rejects the rows that the server would, and returns the others' lines.
LinesById KeepValidSamples(DataFile& file) {
  const Columns columns = Columns::Of(file.features);
  LinesById lines;
  lines.reserve(file.samples.size());
  size_t kept = 0;
  for (size_t i = 0; i < file.samples.size(); ++i) {
    v1::Sample& sample = file.samples[i];
    if (const absl::Status valid = CheckSample(columns, sample); !valid.ok()) {
      file.rejected.push_back({file.lines[i], sample.id(), std::string{valid.message()}});
      continue;
    }
    lines.emplace(sample.id(), file.lines[i]);
    file.lines[kept] = file.lines[i];
    file.samples[kept++].Swap(&sample);
  }
  file.samples.resize(kept);
  file.lines.resize(kept);
  for (size_t i = 0; i < file.waiting.size(); ++i) {
    lines.emplace(file.waiting[i].id(), file.waiting_lines[i]);
  }
  return lines;
}

}  // namespace

absl::StatusOr<Input> LoadInput(const FileOptions& options, uint64_t seed,
                                const v1::Station* station) {
  const std::string& path = options.path;
  FOREWARN_ASSIGN_OR_RETURN(DataFile file, ReadForStation(options, station));
  if (const absl::Status valid = CheckFeatures(file.features); !valid.ok()) {
    return Invalid("{}: {}. --ignore leaves columns out", DescribePath(path),
                   std::string{valid.message()});
  }
  FOREWARN_RETURN_IF_ERROR(SetOrigins(options, file));
  Input input;
  input.lines = KeepValidSamples(file);
  const LabelCounts labels = CountLabels(file.samples);
  const auto tell = [&input](const std::string& line) {
    Tell(line, input.reading.empty() ? 0 : kDetailIndent);
    input.reading.push_back(line);
  };
  std::ranges::for_each(DescribeReading(path, file, labels), tell);
  TellRejected(file.rejected);
  if (file.samples.empty() && file.waiting.empty()) {
    return Invalid("{}: no row can be used", DescribePath(path));
  }
  // Only a station shows that the empty column is indeed the label.
  if (file.samples.empty() && (station == nullptr || station->features().empty())) {
    return Invalid(
        "{}: the label column, {}, is empty; label some rows, or name another with --label",
        DescribePath(path), Quoted(file.label_column));
  }

  // A running station must get its labels, not least when the line has begun to fail.
  const bool may_ask =
      options.reading.adds_features && station != nullptr && station->stored_sample_count() == 0;
  FOREWARN_ASSIGN_OR_RETURN(const std::string remark, OrderRows(options, seed, may_ask, file));
  if (!remark.empty()) tell(remark);
  if (options.first && *options.first < std::ssize(file.samples)) {
    file.samples.resize(*options.first);
    tell(fmt::format("Using the first {}.", Count(*options.first)));
  }
  input.features = std::move(file.features);
  input.added_feature_count = file.added_feature_count;
  input.has_ids = file.has_ids;
  input.mapping = std::move(file.mapping);
  input.samples = std::move(file.samples);
  input.waiting = std::move(file.waiting);
  input.rejected = std::move(file.rejected);
  for (const auto& [label, count] : labels) input.labels.push_back(label);
  return input;
}

absl::StatusOr<Input> LoadInputToStore(FileOptions options, const v1::Settings& settings,
                                       const v1::Station& station) {
  options.reading.adds_features = true;
  options.reading.good_label = settings.good_label();
  return LoadInput(options, settings.seed(), &station);
}

absl::StatusOr<Input> LoadUnlabelled(FileOptions options, const v1::Station& station) {
  options.reading.without_labels = true;
  return LoadInput(options, 0, &station);
}

void NameRowsByLine(Input& input) {
  if (input.has_ids) return;
  for (std::vector<v1::Sample>* rows : {&input.samples, &input.waiting}) {
    for (v1::Sample& sample : *rows) {
      const int line = input.lines.at(sample.id());
      sample.set_id(fmt::format("line {}", line));
      input.lines[sample.id()] = line;
    }
  }
}

absl::Status SpellGoodLabel(const v1::Station& station, std::vector<std::string> labels,
                            v1::Settings& settings) {
  if (!settings.has_good_label()) return absl::OkStatus();
  for (const std::string& label : station.labels()) {
    if (std::ranges::find(labels, label) == labels.end()) labels.push_back(label);
  }
  for (const auto* merges : {&station.settings().merge(), &settings.merge()}) {
    for (const auto& merge : merges->labels()) labels.push_back(merge.second);
  }
  const std::string* label = FindLabel(labels, settings.good_label());
  if (label == nullptr) {
    return Invalid("no sample has the --good-label {}; the labels are {}",
                   Quoted(settings.good_label()), fmt::join(labels, ", "));
  }
  settings.set_good_label(*label);
  return absl::OkStatus();
}

void TellRejected(const std::vector<RejectedRow>& rows) {
  constexpr size_t kListed = 20;
  for (size_t i = 0; i < std::min(rows.size(), kListed); ++i) {
    const RejectedRow& row = rows[i];
    Tell(fmt::format("Rejected line {}{}: {}.", row.line,
                     row.id.empty() ? "" : ", ID " + Quoted(row.id), row.reason),
         kDetailIndent);
  }
  if (rows.size() > kListed) {
    Tell(fmt::format("Rejected {}.", Counted(rows.size() - kListed, "more row")), kDetailIndent);
  }
}

std::string NameAfterFile(const std::string& path) {
  const std::string stem = BaseName(path).stem().string();
  return path != "-" && CheckName("name", stem).ok() ? stem : "input";
}

}  // namespace forewarn::cli
