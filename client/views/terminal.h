#pragma once

#include <string>
#include <string_view>

#include "client/views/sections.h"

namespace forewarn::views {

// The text with everything that could steer a terminal or reorder a line written as an escape:
// control characters, direction marks and bytes that are not UTF-8.
std::string Printable(std::string_view text);

// Lays out text for one output stream. Its functions make their text printable.
struct Terminal {
  // Asks the stream, NO_COLOR and TERM.
  static Terminal Of(int descriptor);

  std::string Paint(std::string_view text, Tone tone) const;
  std::string Bold(std::string_view text) const;
  std::string Dim(std::string_view text) const;

  bool Fits(std::string_view line) const;

  // A line, broken between words to fit.
  std::string Paragraph(std::string_view text, int indent = 0) const;

  // The last column is cut to fit. A very long cell in the first gets a line of its own.
  std::string Table(const Listing& listing, int indent = 0) const;

  bool interactive = false;
  bool colour = false;
  // 0 where there is no limit.
  int columns = 0;
  int rows = 0;
};

}  // namespace forewarn::views
