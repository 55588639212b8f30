#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "client/files/parse/export_format.h"
#include "client/files/parse/raw_table.h"

namespace forewarn::files {
namespace {

void ReadExportedHeading(Heading& heading) {
  heading.name = std::string(WithoutApostrophe(heading.name));
  heading.type = heading.name == kExportedTime ? DeclaredType::kTime : DeclaredType::kNumeric;
  if (heading.name.ends_with(kExportedNominal)) {
    heading.name.resize(heading.name.size() - kExportedNominal.size());
    heading.type = DeclaredType::kNominal;
  } else if (heading.name.ends_with(kExportedNumeric)) {
    heading.name.resize(heading.name.size() - kExportedNumeric.size());
  }
}

}  // namespace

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
    // pandas writes "Unnamed: 0" when it saves a file that it read with an unnamed column.
    heading.unnamed = heading.name.empty() || heading.name.starts_with("Unnamed: ");
    if (heading.unnamed) heading.name = fmt::format("column{}", column + 1);
    while (!taken.insert(heading.name).second) heading.name += fmt::format(" ({})", column + 1);
  }
}

}  // namespace forewarn::files
