#include "client/cli/suspects_sheet.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/files/export_writer.h"
#include "client/files/parse/export_format.h"
#include "client/files/parse/raw_table.h"
#include "client/files/parse/source.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

// The sheet's headings are known, so none of the guesses of ReadRawTable are wanted.
absl::StatusOr<files::RawTable> SplitSheet(const std::string& path, const std::string& encoding) {
  ReadOptions options;
  options.encoding = encoding;
  FOREWARN_ASSIGN_OR_RETURN(std::string bytes, ReadBytes(path));
  if (files::IsZip(bytes)) return files::SplitWorkbook(bytes, options);
  FOREWARN_ASSIGN_OR_RETURN(const std::string text, ToText(std::move(bytes), options));
  return files::SplitCsv(text, options);
}

std::optional<size_t> FindHeading(const files::RawTable& sheet, std::string_view name) {
  for (size_t column = 0; column < sheet.rows.front().size; ++column) {
    std::string heading = absl::AsciiStrToLower(std::string(sheet.at(0, column)));
    std::ranges::replace(heading, ' ', '_');
    if (heading == name) return column;
  }
  return std::nullopt;
}

absl::StatusOr<std::vector<ReviewedLabel>> LabelsIn(const files::RawTable& sheet, size_t ids,
                                                    size_t labels) {
  std::vector<ReviewedLabel> reviewed;
  std::map<std::string, std::string> seen;
  for (size_t row = 1; row < sheet.rows.size(); ++row) {
    const std::string id(WithoutApostrophe(sheet.at(row, ids)));
    const std::string label(WithoutApostrophe(sheet.at(row, labels)));
    if (label.empty()) continue;
    const auto [entry, added] = seen.try_emplace(id, label);
    if (added) reviewed.push_back({id, label});
    if (entry->second == label) continue;
    return Invalid("line {} gives {} a second label", sheet.rows[row].line, Quoted(id));
  }
  return reviewed;
}

absl::StatusOr<std::vector<ReviewedLabel>> ReadSheet(const std::string& path,
                                                     const std::string& encoding) {
  FOREWARN_ASSIGN_OR_RETURN(const files::RawTable sheet, SplitSheet(path, encoding));
  if (sheet.rows.empty()) return Invalid("it is empty");
  std::optional<size_t> ids = FindHeading(sheet, "sample_id");
  if (!ids) ids = FindHeading(sheet, "id");
  const std::optional<size_t> new_labels = FindHeading(sheet, "new_label");
  const std::optional<size_t> labels = FindHeading(sheet, "label");
  if (!ids || (!new_labels && !labels)) {
    return Invalid("its first line must name the columns sample_id, and label or new_label");
  }
  FOREWARN_ASSIGN_OR_RETURN(std::vector<ReviewedLabel> reviewed,
                            LabelsIn(sheet, *ids, new_labels ? *new_labels : *labels));
  if (reviewed.empty() && labels) return LabelsIn(sheet, *ids, *labels);
  return reviewed;
}

}  // namespace

std::string SuspectsSheet(const v1::LabelReview& review, const Input& input) {
  std::string csv = "sample_id,label,suggested_label,wrong_share,operator,part,line\n";
  for (const v1::Suspect& suspect : review.suspects()) {
    const int line = input.LineOf(suspect.sample_id());
    csv += fmt::format("{},{},{},{:.3f},{},{},{}\n", CsvText(suspect.sample_id()),
                       CsvText(suspect.label()), CsvText(suspect.suggested_label()),
                       suspect.wrong_share(), CsvText(suspect.operator_()), CsvText(suspect.part()),
                       line == 0 ? "" : std::to_string(line));
  }
  return csv;
}

absl::StatusOr<std::vector<ReviewedLabel>> ReadReviewedSheet(const std::string& path,
                                                             const std::string& encoding) {
  absl::StatusOr<std::vector<ReviewedLabel>> reviewed = ReadSheet(path, encoding);
  if (reviewed.ok()) return reviewed;
  return Invalid("{}: {}", DescribePath(path), std::string{reviewed.status().message()});
}

}  // namespace forewarn::cli
