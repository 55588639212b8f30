#include "client/views/html/page.h"

#include <fmt/core.h>

#include "absl/strings/str_replace.h"
#include "client/views/html/assets.h"
#include "client/views/terminal.h"

namespace forewarn::views {

std::string EscapeHtml(std::string_view text) {
  return absl::StrReplaceAll(
      Printable(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string_view ToneClass(Tone tone) {
  constexpr std::string_view kClasses[] = {"bad", "doubtful", "neutral", "good", "plain"};
  return kClasses[static_cast<int>(tone)];
}

std::string Spaced(const Badge& badge) { return absl::StrReplaceAll(badge.word, {{"_", " "}}); }

std::string StationTitle(const v1::Station& station) {
  return fmt::format("{}: {}", station.name(), Spaced(BadgeOf(station)));
}

std::string Page::Html() const {
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; img-src data:{}">
<link rel="icon" href="data:,"><title>{} - Forewarn</title><style>{}{}</style></head>
{}</html>
)",
      live ? "; script-src 'self'; connect-src 'self'" : "", EscapeHtml(title), kPageStyle, style,
      body);
}

}  // namespace forewarn::views
