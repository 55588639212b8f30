#include "client/files/infer/mapping.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "client/files/infer/column_finder.h"
#include "client/files/infer/metadata.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/shell_word.h"

namespace forewarn::files {
namespace {

// Adds the earlier texts that the options neither repeat nor contradict.
template <typename Texts>
void AddEarlier(const Texts& earlier, const std::vector<std::string>& contrary,
                std::vector<std::string>& texts) {
  for (const std::string& text : earlier) {
    if (std::ranges::count(texts, text) + std::ranges::count(contrary, text) == 0)
      texts.push_back(text);
  }
}

bool IsLabelRole(v1::ColumnRole role) {
  return role == v1::COLUMN_ROLE_LABEL || role == v1::COLUMN_ROLE_DEFECT_COUNT;
}

void RecordAnswers(const ReadOptions& options, v1::ColumnMapping& mapping) {
  mapping.mutable_missing()->Assign(options.missing.begin(), options.missing.end());
  mapping.mutable_unlabelled()->Assign(options.unlabelled.begin(), options.unlabelled.end());
  mapping.mutable_classes()->Assign(options.classes.begin(), options.classes.end());
  mapping.set_blank_label(options.blank_label);
  mapping.set_skip_ragged(options.skip_ragged);
  if (options.encoding != "UTF-8") mapping.set_encoding(options.encoding);
  if (options.delimiter) mapping.set_delimiter(std::string(1, *options.delimiter));
  if (options.decimal_mark) mapping.set_decimal_mark(std::string(1, *options.decimal_mark));
  if (options.header) mapping.set_header(*options.header);
  if (!options.sheet.empty()) mapping.set_sheet(options.sheet);
}

std::string DescribeIdSource(const ScannedTable& table, const Roles& roles,
                             const v1::ColumnMapping& mapping) {
  if (roles.id) return "with --id " + ShellWord(FoldCase(table.name(*roles.id)));
  std::string source = "without --id";
  for (const TextField& field : kTextFields) {
    if (roles.*field.column && !IsLateRole(mapping, field.role))
      source += fmt::format(", with {}", field.option);
  }
  if (!roles.times.empty() && !IsLateRole(mapping, v1::COLUMN_ROLE_TIME))
    source += ", with its times";
  return source;
}

}  // namespace

ReadOptions WithStationAnswers(ReadOptions options) {
  const v1::ColumnMapping& mapping = options.station_mapping;
  if (options.blank_label.empty() && std::ranges::count(options.unlabelled, kBlank) == 0) {
    options.blank_label = mapping.blank_label();
  }
  const std::vector<std::string> classes = options.classes;
  AddEarlier(mapping.classes(), options.unlabelled, options.classes);
  AddEarlier(mapping.unlabelled(), classes, options.unlabelled);
  AddEarlier(mapping.missing(), classes, options.missing);
  options.skip_ragged |= mapping.skip_ragged();
  return options;
}

v1::ColumnMapping UpdatedMapping(const ScannedTable& table, const Roles& roles,
                                 const ReadOptions& options) {
  const v1::ColumnMapping& before = options.station_mapping;
  if (table.raw().exported) return before;
  v1::ColumnMapping mapping = before;
  RecordAnswers(options, mapping);
  mapping.clear_columns();
  std::set<size_t> recorded;
  const auto record = [&](size_t column, v1::ColumnRole role) -> v1::MappedColumn& {
    recorded.insert(column);
    v1::MappedColumn& mapped = *mapping.add_columns();
    mapped.set_name(table.name(column));
    mapped.set_role(role);
    return mapped;
  };
  // A guess does not replace what the station knows.
  const bool keeps_label = roles.label_is_guessed && !before.columns().empty();
  for (const size_t column : roles.label) {
    if (!keeps_label)
      record(column, roles.counts_defects ? v1::COLUMN_ROLE_DEFECT_COUNT : v1::COLUMN_ROLE_LABEL);
  }
  for (const TextField& field : kTextFields) {
    if (const auto column = roles.*field.column)
      record(*column, field.role).set_late(IsLateRole(before, field.role));
  }
  for (const size_t column : roles.times)
    record(column, v1::COLUMN_ROLE_TIME).set_late(IsLateRole(before, v1::COLUMN_ROLE_TIME));
  for (size_t column = 0; column < table.column_count(); ++column) {
    const std::string& reason = roles.uses[column].set_aside;
    const std::string& unit = table.contents(column).unit.suffix;
    if (recorded.contains(column) || reason == kEmptyColumn) continue;
    if (!reason.empty()) {
      record(column, reason == kUnexplained ? v1::COLUMN_ROLE_DOUBTFUL : v1::COLUMN_ROLE_IGNORED);
    } else if (!unit.empty()) {
      record(column, v1::COLUMN_ROLE_FEATURE).set_unit(unit);
    }
  }

  const ColumnFinder finder(table.raw().headings);
  for (const v1::MappedColumn& earlier : before.columns()) {
    const std::optional<size_t> column = finder.FindName(earlier.name());
    const bool holds = IsLabelRole(earlier.role())
                           ? keeps_label
                           : !column || (!earlier.unit().empty() && !recorded.contains(*column));
    if (holds) *mapping.add_columns() = earlier;
  }
  return mapping;
}

bool IsLateRole(const v1::ColumnMapping& mapping, v1::ColumnRole role) {
  return !mapping.columns().empty() &&
         std::ranges::none_of(mapping.columns(), [role](const v1::MappedColumn& column) {
           return column.role() == role && !column.late();
         });
}

absl::Status CheckSameIds(const ScannedTable& table, const Roles& roles, uint64_t first_rows_hash,
                          v1::ColumnMapping& mapping) {
  if (first_rows_hash == 0 || table.raw().exported) return absl::OkStatus();
  const std::string source = DescribeIdSource(table, roles, mapping);
  if (mapping.first_rows_hash() == 0) {
    mapping.set_first_rows_hash(first_rows_hash);
    mapping.set_first_id_source(source);
  }
  if (mapping.first_rows_hash() != first_rows_hash || mapping.first_id_source() == source)
    return absl::OkStatus();
  return Invalid(
      "the station has this file's first rows, which were sent {}. Read {}, they would get other "
      "IDs and count twice. Send the file as before, or to a new station",
      mapping.first_id_source(), source);
}

}  // namespace forewarn::files
