#include "client/cli/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <thread>

#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "client/files/text.h"
#include "proto/invalid.h"
#include "proto/rules.h"
#include "proto/status_macros.h"
#include "server/diagnosis/label_order.h"

namespace forewarn::cli {
namespace {

using report::Count;
using report::Counted;

constexpr int kIndent = 2;

std::string Abridged(std::vector<std::string> items) {
  constexpr size_t kListed = 10;
  if (const size_t count = items.size(); count > kListed + 1) {
    items.resize(kListed);
    items.push_back(fmt::format("and {} more", Count(count - kListed)));
  }
  return fmt::to_string(fmt::join(items, ", "));
}

// Commonest first.
std::vector<std::pair<std::string, int>> CountLabels(const std::vector<v1::Sample>& samples) {
  std::map<std::string, int> counts;
  for (const v1::Sample& sample : samples) ++counts[sample.label()];
  std::vector<std::pair<std::string, int>> ordered(counts.begin(), counts.end());
  std::ranges::stable_sort(ordered, std::greater<>(), &std::pair<std::string, int>::second);
  return ordered;
}

void TellReading(const std::string& path, const DataFile& file, Input& input) {
  Tell(fmt::format("Read {} from {} ({}).", Counted(input.samples.size(), "row"),
                   path == "-" ? "standard input" : path, file.format));
  std::vector<std::string> classes;
  for (const auto& [label, count] : CountLabels(input.samples)) {
    classes.push_back(fmt::format("{} ({})", label, Count(count)));
    input.labels.push_back(label);
  }
  Tell(fmt::format("Label: column {}, {}: {}", Quoted(file.label_column),
                   Counted(classes.size(), "class", "classes"), Abridged(classes)),
       kIndent);
  const Columns columns = Columns::Of(input.features);
  Tell(fmt::format("Features: {} numeric, {} nominal{}", Count(columns.numeric.size()),
                   Count(columns.nominal.size()),
                   columns.nominal.empty() ? "" : fmt::format(" ({})", Abridged(columns.nominal))),
       kIndent);
  std::vector<std::string> set_aside;
  set_aside.reserve(file.set_aside.size());
  for (const SetAsideColumn& column : file.set_aside) {
    set_aside.push_back(fmt::format("{} ({})", column.name, column.reason));
  }
  if (!set_aside.empty()) Tell("Not learned from: " + Abridged(set_aside), kIndent);
  constexpr size_t kMostNotes = 10;
  for (size_t i = 0; i < std::min(file.notes.size(), kMostNotes); ++i) Tell(file.notes[i], kIndent);
}

// Rows whose times keep rising are in their true order, however long the runs of one label.
bool InTimeOrder(const std::vector<v1::Sample>& samples) {
  const auto seconds = [](const v1::Sample& sample) { return sample.time().seconds(); };
  return std::ranges::is_sorted(samples, {}, seconds) &&
         seconds(samples.front()) < seconds(samples.back());
}

absl::StatusOr<DataFile> Read(const std::string& path, ReadOptions options,
                              const v1::Station* station) {
  if (station != nullptr) {
    options.station_features.assign(station->features().begin(), station->features().end());
    options.station_labels.assign(station->labels().begin(), station->labels().end());
  }
  const Progress progress("Reading " + (path == "-" ? "standard input" : path));
  return ReadDataFile(path, options);
}

}  // namespace

absl::StatusOr<Input> LoadInput(const std::string& path, const Arguments& arguments,
                                const v1::Station* station) {
  FOREWARN_ASSIGN_OR_RETURN(DataFile file, Read(path, arguments.reading, station));
  FOREWARN_RETURN_IF_ERROR(CheckFeatures(file.features));
  Input input;
  input.features = file.features;
  input.rejected = file.rejected;
  input.samples.reserve(file.samples.size());
  input.lines.reserve(file.samples.size());
  const Columns columns = Columns::Of(file.features);
  for (size_t i = 0; i < file.samples.size(); ++i) {
    v1::Sample& sample = file.samples[i];
    if (const absl::Status valid = CheckSample(columns, sample); !valid.ok()) {
      input.rejected.push_back({file.lines[i], sample.id(), std::string{valid.message()}});
      continue;
    }
    input.lines.emplace(sample.id(), file.lines[i]);
    input.samples.push_back(std::move(sample));
  }
  TellReading(path, file, input);
  TellRejected(input.rejected);
  if (input.samples.empty()) return Invalid("{}: no row can be used", path);

  if (!file.exported && !InTimeOrder(input.samples) &&
      ShuffleIfSortedByLabel(input.features, input.samples)) {
    Tell("The rows are sorted by label, so they are taken in shuffled order.", kIndent);
  }
  if (arguments.first && *arguments.first < std::ssize(input.samples)) {
    input.samples.resize(*arguments.first);
    Tell(fmt::format("Using the first {}.", Count(*arguments.first)), kIndent);
  }
  return input;
}

void TellRejected(const std::vector<RejectedRow>& rows) {
  constexpr size_t kListed = 20;
  for (size_t i = 0; i < std::min(rows.size(), kListed); ++i) {
    const RejectedRow& row = rows[i];
    Tell(fmt::format("Rejected line {}{}: {}.", row.line,
                     row.id.empty() ? "" : ", ID " + Quoted(row.id), row.reason),
         kIndent);
  }
  if (rows.size() > kListed) {
    Tell(fmt::format("Rejected {}.", Counted(rows.size() - kListed, "more row")), kIndent);
  }
}

std::string NameAfterFile(const std::string& path) {
  std::filesystem::path name = std::filesystem::path(path).filename();
  if (FoldCase(name.extension().string()) == ".gz") name = name.stem();
  const std::string stem = name.stem().string();
  return path != "-" && CheckName("name", stem).ok() ? stem : "input";
}

int ThreadCount(const Arguments& arguments) {
  return arguments.threads.value_or(std::max(1U, std::thread::hardware_concurrency()));
}

}  // namespace forewarn::cli
