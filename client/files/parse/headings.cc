#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "client/files/parse/export_format.h"
#include "client/files/parse/names.h"
#include "client/files/parse/raw_table.h"
#include "client/files/parse/text.h"
#include "client/files/parse/values.h"

namespace forewarn::files {
namespace {

void ReadExportedHeading(Heading& heading) {
  heading.name = std::string(WithoutApostrophe(heading.name));
  heading.type = heading.name == kExportedTime ? DeclaredType::kTime : DeclaredType::kNumeric;
  // A feature of this name would have its type appended.
  if (heading.name == kExportedOrigin) heading.type = DeclaredType::kNone;
  if (heading.name.ends_with(kExportedNominal)) {
    heading.name.resize(heading.name.size() - kExportedNominal.size());
    heading.type = DeclaredType::kNominal;
  } else if (heading.name.ends_with(kExportedNumeric)) {
    heading.name.resize(heading.name.size() - kExportedNumeric.size());
  }
}

// Whether every cell of the row is empty or one of the words, and not all are empty.
bool HasOnlyWords(const RawTable& raw, size_t row, std::initializer_list<std::string_view> words) {
  for (size_t column = 0; row < raw.rows.size() && column < raw.rows[row].size; ++column) {
    if (!raw.at(row, column).empty() && !IsAnyOf(raw.at(row, column), words)) return false;
  }
  return row < raw.rows.size();
}

}  // namespace

size_t ReadDeclarations(RawTable& raw, size_t first) {
  // The role row may be empty, and then is not among the rows.
  const bool has_roles = HasOnlyWords(raw, first + 1, {"class", "meta", "ignore", "m", "i"});
  std::vector<Heading> headings = raw.headings;
  bool has_numbers = false;
  for (size_t column = 0; first + 1 < raw.rows.size() && column < headings.size(); ++column) {
    Heading& heading = headings[column];
    const std::string_view type = raw.at(first, column);
    if (IsAnyOf(type, {"c", "continuous"})) {
      heading.type = DeclaredType::kNumeric;
      has_numbers |= ReadNumber(raw.at(raw.rows.size() - 1, column)).any();
    } else if (IsAnyOf(type, {"t", "time"})) {
      heading.type = DeclaredType::kTime;
    } else if (IsAnyOf(type, {"s", "string", "text"})) {
      heading.role = DeclaredRole::kIgnored;
    } else if (IsAnyOf(type, {"d", "discrete"}) || type.find(' ') != std::string_view::npos) {
      heading.type = DeclaredType::kNominal;
    } else if (!type.empty()) {
      return 0;
    }
    if (const std::string_view role = raw.at(first + 1, column); has_roles && !role.empty()) {
      heading.role = role == "class" ? DeclaredRole::kLabel : DeclaredRole::kIgnored;
    }
  }
  // Without either, "c" and "d" may be a sample's values.
  if (!has_numbers &&
      !(has_roles && std::ranges::count(headings, DeclaredRole::kLabel, &Heading::role) > 0))
    return 0;
  raw.headings = std::move(headings);
  return has_roles ? 2 : 1;
}

void NameColumns(RawTable& raw) {
  raw.exported = !raw.headings.empty() && IsExportHeader(raw.headings[0].name);
  if (raw.exported) {
    raw.verbatim = true;
    std::ranges::for_each(raw.headings, ReadExportedHeading);
    return;
  }
  std::unordered_set<std::string> taken;
  for (size_t column = 0; column < raw.headings.size(); ++column) {
    Heading& heading = raw.headings[column];
    if (column == 0) heading.name = std::string(WithoutCommentMark(heading.name));
    // pandas writes "Unnamed: 0" when it saves a file that it read with an unnamed column.
    heading.unnamed = heading.name.empty() || heading.name.starts_with("Unnamed: ");
    if (heading.unnamed) heading.name = fmt::format("column{}", column + 1);
    while (!taken.insert(heading.name).second) heading.name += fmt::format(" ({})", column + 1);
  }
}

}  // namespace forewarn::files
