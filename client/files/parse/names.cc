#include "client/files/parse/names.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "client/files/parse/text.h"

namespace forewarn::files {
namespace {

std::string_view LastWord(std::string_view words) { return words.substr(words.rfind(' ') + 1); }

}  // namespace

std::string NormalizedName(std::string_view name) {
  std::string words;
  char previous = ' ';
  // What follows a bracket is a unit.
  for (const char c : name.substr(0, name.find_first_of("[(", 1))) {
    const bool separator = absl::ascii_isascii(c) && !absl::ascii_isalnum(c);
    const bool camel_case_break = absl::ascii_islower(previous) && absl::ascii_isupper(c);
    if ((separator || camel_case_break) && !words.ends_with(' ')) words += ' ';
    if (!separator) words += c;
    previous = c;
  }
  return FoldCase(words);
}

std::string_view WithoutCommentMark(std::string_view name) {
  return name.starts_with("# ") && !name.starts_with("# of ") ? name.substr(2) : name;
}

bool NamesLabel(std::string_view name) {
  const std::string normalized = NormalizedName(name);
  std::string_view words = normalized;
  if (IsAnyOf(LastWord(words), {"type", "kind"})) words = words.substr(0, words.rfind(' '));
  return normalized == "y" ||
         IsAnyOf(LastWord(words),
                 {"label",    "labels",   "class", "target",  "result",  "outcome",
                  "verdict",  "decision", "grade", "quality", "defect",  "defective",
                  "fault",    "faulty",   "fail",  "failed",  "failure", "reject",
                  "rejected", "bad",      "nok",   "ng",      "status",  "anomaly"});
}

bool NamesLimit(std::string_view name) {
  const std::vector<std::string> words = absl::StrSplit(NormalizedName(name), ' ');
  return std::ranges::any_of(words, [](const std::string& word) {
    return IsAnyOf(word,
                   {"limit", "limits",  "lsl",    "usl",     "lcl",       "ucl",  "ll",   "ul",
                    "spec",  "min",     "max",    "minimum", "maximum",   "low",  "high", "lower",
                    "upper", "nominal", "target", "tol",     "tolerance", "unit", "units"});
  });
}

bool NamesRemarks(std::string_view name) {
  return IsAnyOf(LastWord(NormalizedName(name)),
                 {"remark", "remarks", "comment", "comments", "note", "notes"});
}

bool NamesIdentifier(std::string_view name) {
  const std::string words = NormalizedName(name);
  return words.starts_with("serial") ||
         IsAnyOf(LastWord(words), {"id", "uid", "uuid", "guid", "serial", "sn", "barcode"});
}

bool NamesTime(std::string_view name) {
  return IsAnyOf(LastWord(NormalizedName(name)),
                 {"time", "timestamp", "ts", "date", "datetime", "day"});
}

bool NamesCounter(std::string_view name) {
  const std::string words = NormalizedName(name);
  return NamesIdentifier(name) || NamesTime(name) || name == "#" ||
         IsAnyOf(LastWord(words),
                 {"no", "nr", "num", "number", "index", "idx", "row", "seq", "sequence"});
}

}  // namespace forewarn::files
