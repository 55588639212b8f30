#include "client/files/infer/label_words.h"

#include <string>

#include "absl/strings/ascii.h"
#include "client/files/parse/text.h"

namespace forewarn::files {
namespace {

// "N.I.O." is "nio".
std::string Letters(std::string_view label) {
  std::string letters = FoldCase(label);
  std::erase_if(letters, [](char c) { return absl::ascii_ispunct(c) || c == ' '; });
  return letters;
}

bool IsGoodWord(std::string_view letters) {
  return IsAnyOf(letters,
                 {"ok", "okay", "good", "pass", "passed", "accept", "accepted", "io", "gut",
                  "conforming", "nodefect", "nofailure", "nofault", "nondefective"});
}

}  // namespace

bool IsVerdictWord(std::string_view label) {
  const std::string letters = Letters(label);
  return IsGoodWord(letters) ||
         IsAnyOf(letters, {"nok", "notok", "ng", "nio", "bad", "fail", "failed", "reject",
                           "rejected", "defect", "defective", "scrap"});
}

bool MayMeanGood(std::string_view label) {
  const std::string letters = Letters(label);
  return label == "-1" || IsGoodWord(letters) ||
         IsAnyOf(letters, {"0", "false", "no", "neg", "negative", "none", "normal", "fine",
                           "healthy", "clean"});
}

bool MeansUnlabelled(std::string_view label) {
  return IsAnyOf(
      Letters(label),
      {"tbd",         "tbc",          "tba",        "todo",           "pending",       "unlabelled",
       "unlabeled",   "notlabelled",  "notlabeled", "notlabelledyet", "notlabeledyet", "notyet",
       "nolabel",     "tolabel",      "unreviewed", "notreviewed",    "unchecked",     "notchecked",
       "uninspected", "notinspected", "untested",   "nottested"});
}

bool MayMeanUnlabelled(std::string_view label) {
  const std::string letters = Letters(label);
  return label.starts_with("??") ||
         IsAnyOf(letters, {"unknown", "unk", "unsure", "uncertain", "unclear", "undecided",
                           "undefined", "unclassified", "unassigned", "unset", "skip", "skipped",
                           "waiting", "review", "toreview", "tocheck", "needsreview", "inreview",
                           "awaitinginspection", "notset", "notrated", "unrated", "999", "9999",
                           // German, French, Spanish, Italian, Chinese and Japanese.
                           "offen", "ausstehend", "ungeprüft", "nichtgeprüft", "unbekannt",
                           "enattente", "inconnu", "pendiente", "sinetiqueta", "desconocido",
                           "inattesa", "未标注", "待定", "未判定", "未検査"});
}

}  // namespace forewarn::files
