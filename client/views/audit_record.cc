#include "client/views/audit_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "proto/rules.h"
#include "proto/settings.h"

namespace forewarn::views {
namespace {

std::string SettingsText(const v1::Settings& settings) {
  std::vector<std::string> entries;
  for (const SettingKind& kind : SettingKinds()) {
    if (const std::vector<std::string> values = SettingValues(settings, kind); !values.empty()) {
      entries.push_back(fmt::format("{} {}", kind.name, fmt::join(values, ", ")));
    }
  }
  return entries.empty() ? "the defaults" : fmt::to_string(fmt::join(entries, "; "));
}

Section DataSection(const v1::Station& station, const AuditRecord& record) {
  Section section = {"The data",
                     {"The fingerprint is a SHA-256 hash of the samples in use, in their order and "
                      "without their IDs. The same samples always give the same one."},
                     {{"Item", "Value"}, "ll", {}}};
  const auto add = [&section](const char* item, const std::string& value) {
    section.listing.rows.push_back({std::string(item), value});
  };
  add("Samples in use", Count(station.sample_count()));
  if (const v1::Checkpoint* checkpoint = VerdictCheckpoint(station)) {
    add("Distinct parts", fmt::format("{} behind the figures; repeated shots and copies count once",
                                      Count(checkpoint->part_count())));
  }
  for (const auto& [item, count] : {std::pair("Picked, so only training", record.picked_count),
                                    {"Retracted", record.retracted_count},
                                    {"Before the baseline", record.before_baseline_count}}) {
    if (count > 0) add(item, Count(count));
  }
  std::vector<std::string> labels;
  labels.reserve(record.label_counts.size());
  for (const auto& [label, count] : record.label_counts) {
    labels.push_back(fmt::format("{} ({})", label, Count(count)));
  }
  add("Labels", fmt::to_string(fmt::join(labels, ", ")));
  add("Features", Count(station.features_size()));
  add("Labelled", record.earliest_time ? fmt::format("{} to {}", Moment(*record.earliest_time),
                                                     Moment(*record.latest_time))
                                       : "the samples have no times");
  if (!record.on_file()) add("Station created", Moment(station.create_time().seconds()));
  add("Settings", SettingsText(station.settings()));
  add("Versions", fmt::format("Forewarn {}, calibration {}, revision {} of the data and settings",
                              FOREWARN_VERSION, station.calibration_version(), station.revision()));
  add("Fingerprint", record.fingerprint);
  return section;
}

// The role's name in lower case, unless that would say too little.
std::string RoleText(const v1::MappedColumn& column) {
  if (column.role() == v1::COLUMN_ROLE_FEATURE) return "a feature, in " + column.unit();
  if (column.role() == v1::COLUMN_ROLE_DOUBTFUL) return "ignored, as serial numbers or remarks";
  const std::string& name = v1::ColumnRole_Name(column.role());
  return absl::StrReplaceAll(absl::AsciiStrToLower(absl::StripPrefix(name, "COLUMN_ROLE_")),
                             {{"_", " "}});
}

Section MappingSection(const v1::ColumnMapping& mapping) {
  Section section = {"How its files are read", {}, {{"Column", "Read as"}, "ll", {}}};
  for (const v1::MappedColumn& column : mapping.columns()) {
    section.listing.rows.push_back({column.name(), RoleText(column)});
  }
  if (section.empty()) return section;
  section.sentences.emplace_back(
      "Every other column is a feature. The station keeps no record of rows that were rejected.");
  for (const auto& [meaning, texts] : {std::pair("a missing value", &mapping.missing()),
                                       {"no label yet", &mapping.unlabelled()}}) {
    if (texts->empty()) continue;
    section.sentences.push_back(
        fmt::format("These stand for {}: {}.", meaning, fmt::join(*texts, ", ")));
  }
  if (!mapping.blank_label().empty()) {
    section.sentences.push_back(
        fmt::format("A blank label is read as {}.", Quoted(mapping.blank_label())));
  }
  return section;
}

Section RejectionsSection(const std::vector<RejectedRow>& rows) {
  Section section = {
      "Rows left out",
      {rows.empty() ? "No row was rejected." : Counted(rows.size(), "row") + " could not be used."},
      {{"Line", "ID", "Reason"}, "rll", {}}};
  for (const RejectedRow& row : rows)
    section.listing.rows.push_back({std::to_string(row.line), row.id, row.reason});
  return section;
}

Section HistorySection(const AuditRecord& record) {
  if (record.sample_changes.empty() && record.station_changes.empty()) {
    return {"Changes", {"No sample and no setting has been changed."}, {}};
  }
  const auto retractions =
      std::ranges::count_if(record.sample_changes, &v1::SampleChange::retracted);
  return {
      "Changes",
      {fmt::format(
          "{}, {} and {}.", Counted(record.sample_changes.size() - retractions, "correction"),
          Counted(retractions, "retraction"),
          Counted(record.station_changes.size(), "change of a setting", "changes of settings"))},
      ListHistory(record.sample_changes, record.station_changes)};
}

}  // namespace

Listing ListHistory(const SampleChanges& sample_changes, const StationChanges& station_changes) {
  using Entry = std::pair<int, std::vector<Cell>>;
  std::vector<Entry> by_revision;
  for (const v1::SampleChange& change : sample_changes) {
    const v1::StoredSample& before = change.before();
    by_revision.push_back(
        {change.revision(),
         {Moment(change.time().seconds()), before.sample().id(),
          before.retracted() ? "(retracted)" : before.sample().label(),
          change.retracted() ? "(retracted)" : change.label(), change.author(), change.reason()}});
  }
  const auto shown = [](const std::string& value) { return value.empty() ? "-" : value; };
  for (const v1::StationChange& change : station_changes) {
    by_revision.push_back(
        {change.revision(),
         {Moment(change.time().seconds()), "(" + change.subject() + ")", shown(change.old_value()),
          shown(change.new_value()), change.author(), std::string()}});
  }
  std::ranges::stable_sort(by_revision, {}, &Entry::first);
  Listing listing = {{"When", "What", "Before", "After", "By", "Reason"}, "llllll", {}};
  for (Entry& entry : by_revision) listing.rows.push_back(std::move(entry.second));
  return listing;
}

std::vector<Section> AuditSections(const v1::Station& station, const AuditRecord& record) {
  if (!record.on_file()) {
    return {DataSection(station, record), MappingSection(station.column_mapping()),
            HistorySection(record)};
  }
  return {DataSection(station, record),
          {"How the file was read", record.reading, {}},
          RejectionsSection(record.rejected_rows)};
}

}  // namespace forewarn::views
