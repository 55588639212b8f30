#include "client/files/parse/workbook.h"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/shell_word.h"
#include "common/status_macros.h"
#include "proto/rules.h"
#include "proto/wording.h"

namespace forewarn::files {
namespace {

constexpr char kWorkbookPart[] = "xl/workbook.xml";

NumberStyle StyleOfBuiltIn(int id) {
  if ((id >= 18 && id <= 21) || (id >= 45 && id <= 47)) return NumberStyle::kTimeOfDay;
  const bool date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
  return date ? NumberStyle::kDate : NumberStyle::kPlain;
}

NumberStyle StyleOfCode(std::string code) {
  // Quoted and escaped letters, colours and locales are no fields.
  static const RE2 literal(R"("[^"]*"|[\\_*].|\[[^\]]*\])");
  RE2::GlobalReplace(&code, literal, "");
  if (code.find_first_of("dDyY") != std::string::npos) return NumberStyle::kDate;
  return code.find(':') == std::string::npos ? NumberStyle::kPlain : NumberStyle::kTimeOfDay;
}

absl::Status ReadStyles(const std::string& path, Workbook& workbook) {
  std::map<std::string, NumberStyle> custom;
  bool in_cell_styles = false;
  const auto on_start = [&](const XmlElement& element) {
    const std::string id(element.Attribute("numFmtId"));
    if (element.name == "numFmt")
      custom.emplace(id, StyleOfCode(std::string(element.Attribute("formatCode"))));
    if (element.name != "xf") {
      if (element.name.ends_with("Xfs")) in_cell_styles = element.name == "cellXfs";
    } else if (int number = 0; in_cell_styles) {
      const bool built_in = !custom.contains(id) && absl::SimpleAtoi(id, &number);
      workbook.styles.push_back(built_in ? StyleOfBuiltIn(number) : custom[id]);
    }
  };
  return workbook.archive.Parse(path, {on_start});
}

absl::Status ReadSharedTexts(const std::string& path, Workbook& workbook) {
  RichText rich;
  const auto on_end = [&](std::string_view name, const std::string& text) {
    rich.OnEnd(name, text);
    if (name == "si") workbook.shared_texts.Add(rich.Take());
    return absl::OkStatus();
  };
  return workbook.archive.Parse(
      path, {[&](const XmlElement& element) { rich.OnStart(element.name); }, on_end});
}

absl::StatusOr<Workbook> OpenWorkbook(std::string_view bytes) {
  FOREWARN_ASSIGN_OR_RETURN(ZippedXml archive, ZippedXml::Open(bytes));
  if (!archive.Has(kWorkbookPart)) {
    return Invalid("this is a ZIP archive, but no .xlsx workbook; unpack it, or save it as .xlsx");
  }
  Workbook workbook{std::move(archive)};
  // The parts' paths, by their ID and by the last word of their type.
  std::map<std::string, std::string, std::less<>> paths;
  const auto on_relationship = [&](const XmlElement& element) {
    const std::string path = (std::filesystem::path("/xl") / element.Attribute("Target"))
                                 .lexically_normal()
                                 .relative_path();
    paths.emplace(element.Attribute("Id"), path);
    paths.emplace(std::filesystem::path(element.Attribute("Type")).filename(), path);
  };
  FOREWARN_RETURN_IF_ERROR(workbook.archive.Parse("xl/_rels/workbook.xml.rels", {on_relationship}));
  const auto on_start = [&](const XmlElement& element) {
    workbook.days_from_1904 |= IsAnyOf(element.Attribute("date1904"), {"1", "true"});
    if (element.name != "sheet") return;
    workbook.sheets.push_back({.name = std::string(element.Attribute("name")),
                               .path = paths[std::string(element.Attribute("id"))],
                               .hidden = !IsAnyOf(element.Attribute("state"), {"", "visible"})});
  };
  FOREWARN_RETURN_IF_ERROR(workbook.archive.Parse(kWorkbookPart, {on_start}));
  if (paths.contains("styles")) FOREWARN_RETURN_IF_ERROR(ReadStyles(paths["styles"], workbook));
  if (paths.contains("sharedStrings"))
    FOREWARN_RETURN_IF_ERROR(ReadSharedTexts(paths["sharedStrings"], workbook));
  return workbook;
}

const Sheet* FindSheet(const std::vector<Sheet>& sheets, const std::string& wanted) {
  const auto named = std::ranges::find(sheets, FoldCase(wanted),
                                       [](const Sheet& sheet) { return FoldCase(sheet.name); });
  if (named != sheets.end()) return &*named;
  size_t number = 0;
  return absl::SimpleAtoi(wanted, &number) && number >= 1 && number <= sheets.size()
             ? &sheets[number - 1]
             : nullptr;
}

std::string ListSheets(const std::vector<Sheet>& sheets) {
  std::vector<std::string> names;
  names.reserve(sheets.size());
  for (const Sheet& sheet : sheets) names.push_back(Quoted(sheet.name));
  return Abridged(std::move(names));
}

absl::StatusOr<RawTable> ReadOnlyTable(const Workbook& workbook, const ReadOptions& options) {
  absl::StatusOr<RawTable> table = Invalid("no sheet of the workbook holds a table");
  // The rows and the name of each sheet that holds one.
  std::vector<std::pair<size_t, std::string>> tables;
  for (const Sheet& sheet : workbook.sheets) {
    if (sheet.hidden) continue;
    absl::StatusOr<RawTable> raw = ReadSheet(workbook, sheet, options);
    if (raw.ok() && (raw->rows.size() < 2 || raw->rows[0].size < 2)) continue;
    tables.emplace_back(raw.ok() ? raw->rows.size() : 0, sheet.name);
    table = std::move(raw);
  }
  if (tables.size() < 2) return table;
  const auto longest = std::ranges::max_element(tables, {}, &std::pair<size_t, std::string>::first);
  return Invalid("the workbook has the sheets {}; name the one to read, such as --sheet {}",
                 ListSheets(workbook.sheets), ShellWord(longest->second));
}

}  // namespace

void RichText::OnEnd(std::string_view name, const std::string& text) {
  if (name == "t" && !phonetic_) text_ += text;
  if (name == "rPh") phonetic_ = false;
}

std::string RichText::Take() {
  return std::string(
      Trim(absl::StrReplaceAll(std::exchange(text_, ""), {{"_x000D_", "\r"}, {"_x005F_", "_"}})));
}

bool IsZip(std::string_view bytes) { return bytes.starts_with("PK\3\4"); }

absl::StatusOr<RawTable> SplitWorkbook(std::string_view bytes, const ReadOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Workbook workbook, OpenWorkbook(bytes));
  const Sheet* sheet = FindSheet(
      workbook.sheets, options.sheet.empty() ? options.station_mapping.sheet() : options.sheet);
  if (sheet == nullptr && options.sheet.empty()) return ReadOnlyTable(workbook, options);
  if (sheet == nullptr) {
    return Invalid("--sheet {}: there is no such sheet. The sheets are {}", Quoted(options.sheet),
                   ListSheets(workbook.sheets));
  }
  absl::StatusOr<RawTable> raw = ReadSheet(workbook, *sheet, options);
  if (raw.ok() && raw->rows.empty()) return Invalid("the sheet {} is empty", Quoted(sheet->name));
  return raw;
}

}  // namespace forewarn::files
