#include "client/files/data_file.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/files/infer/feature_list.h"
#include "client/files/infer/labels.h"
#include "client/files/infer/mapping.h"
#include "client/files/infer/metadata.h"
#include "client/files/infer/roles.h"
#include "client/files/parse/source.h"
#include "client/files/sample_builder.h"
#include "common/invalid.h"
#include "common/status_macros.h"

namespace forewarn::files {
namespace {

void DescribeColumns(const ScannedTable& table, const Roles& roles, DataFile& file) {
  file.format = table.raw().format + (table.has_decimal_commas() ? ", decimal commas" : "") +
                (table.raw().has_header ? "" : ", no header");
  for (size_t column = 0; column < table.column_count(); ++column) {
    const std::string& reason = roles.uses[column].set_aside;
    if (!reason.empty()) file.set_aside.push_back({table.name(column), reason});
  }
}

void DescribeLabel(const ScannedTable& table, const Roles& roles, DataFile& file) {
  file.label_column = table.name(roles.label.front());
  if (roles.label.size() > 1) file.label_column += " to " + table.name(roles.label.back());
  if (roles.counts_defects || roles.label.size() > 1) {
    file.label_column += roles.counts_defects ? " (counts of defects)" : " (one-hot)";
  }
}

absl::StatusOr<DataFile> Read(const std::string& path, const ReadOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const RawTable raw, ReadRawTable(path, options));
  ScannedTable table(raw, options);
  DataFile file;
  file.exported = raw.exported;
  file.notes = raw.notes;
  file.rejected = raw.rejected;
  FOREWARN_ASSIGN_OR_RETURN(Roles roles, AssignRoles(table, options));
  file.has_ids = roles.id.has_value();
  FOREWARN_ASSIGN_OR_RETURN(const auto sources, ListFeatures(table, options, roles, file));
  std::vector<std::string> labels(table.row_count());
  if (!options.without_labels) {
    FOREWARN_ASSIGN_OR_RETURN(labels, ReadLabels(table, roles, options, file.notes));
    DescribeLabel(table, roles, file);
  }
  DescribeColumns(table, roles, file);
  file.mapping = UpdatedMapping(table, roles, options);

  std::vector<size_t> rows(table.row_count());
  std::iota(rows.begin(), rows.end(), 0);
  const auto waiting =
      std::ranges::stable_partition(rows, [&labels](size_t row) { return !labels[row].empty(); });
  file.in_time_order = std::ranges::any_of(roles.times, [&](size_t column) {
    return FollowsTime(table, column, std::span(rows).first(rows.size() - waiting.size()));
  });
  SampleBuilder builder(table, roles, sources, BaseName(path).string(), file);
  for (const size_t row : rows)
    FOREWARN_RETURN_IF_ERROR(builder.AddRow(row, std::move(labels[row])));
  if (options.adds_features)
    FOREWARN_RETURN_IF_ERROR(CheckSameIds(table, roles, builder.HashFirstRows(), file.mapping));
  if (builder.repeats() > 0) {
    file.notes.push_back(fmt::format("Rows that repeat an earlier row and its ID count once: {}.",
                                     builder.repeats()));
  }
  std::ranges::stable_sort(file.rejected, {}, &RejectedRow::line);
  return file;
}

}  // namespace
}  // namespace forewarn::files

namespace forewarn {

absl::StatusOr<DataFile> ReadDataFile(const std::string& path, const ReadOptions& options) {
  absl::StatusOr<DataFile> file = files::Read(path, files::WithStationAnswers(options));
  if (file.ok()) return file;
  return Invalid("{}: {}", DescribePath(path), std::string{file.status().message()});
}

}  // namespace forewarn
