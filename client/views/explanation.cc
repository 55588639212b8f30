#include "client/views/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "absl/strings/str_join.h"
#include "client/views/wording.h"
#include "proto/wording.h"

namespace forewarn::views {
namespace {

// The server's own line stands in where there are no codes, or codes of a later version.
std::string JoinSentences(const Reasons& reasons, std::initializer_list<SentenceKind> kinds,
                          const std::string& message) {
  std::vector<std::string> texts;
  for (const v1::CodedReason& reason : reasons) {
    Sentence sentence = Describe(reason);
    if (sentence.text.empty()) return message;
    if (std::ranges::count(kinds, sentence.kind) > 0) texts.push_back(std::move(sentence.text));
  }
  return reasons.empty() ? message : absl::StrJoin(texts, " ");
}

std::string ExplainStation(const v1::Station& station, std::initializer_list<SentenceKind> kinds) {
  if (!IsStalled(station)) return JoinSentences(station.reasons(), kinds, station.message());
  return fmt::format(
      "{} See the server's log. The last verdict was {}.",
      JoinSentences(station.reasons(), {SentenceKind::kStaleness}, station.message()),
      VerdictWord(station.verdict()));
}

}  // namespace

std::string Explanation(const v1::IssuedVerdict& verdict) {
  using enum SentenceKind;
  return JoinSentences(verdict.reasons(), {kFigures, kMistakes, kAdvice}, verdict.message());
}

std::string Explanation(const v1::Station& station) {
  using enum SentenceKind;
  return ExplainStation(station, {kStaleness, kFigures, kMistakes, kAdvice});
}

std::string ShortExplanation(const v1::Station& station) {
  return ExplainStation(station, {SentenceKind::kMistakes, SentenceKind::kAdvice});
}

std::string AdviceOf(const v1::Station& station) {
  return ExplainStation(station, {SentenceKind::kAdvice});
}

}  // namespace forewarn::views
