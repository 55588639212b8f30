#pragma once

#include <string>
#include <string_view>

#include "client/views/wording.h"

// What the report and the board share. The HTML in this folder needs no network, and every text
// from a user in it is escaped.
namespace forewarn::views {

std::string EscapeHtml(std::string_view text);

// The style sheets' class for a colour.
std::string_view ToneClass(Tone tone);

// "ON TRACK".
std::string Spaced(const Badge& badge);

// "line1: STOP".
std::string StationTitle(const v1::Station& station);

struct Page {
  std::string Html() const;

  std::string title;
  // Follows the style that all pages share.
  std::string style;
  // Whether it may run a script from where it was served, and fetch from there.
  bool live = false;
  // The body element.
  std::string body;
};

}  // namespace forewarn::views
