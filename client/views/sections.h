#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "client/views/wording.h"
#include "forewarn/v1/station.pb.h"

// What is said about stations, as plain text that the terminal and HTML each lay out and escape.
namespace forewarn::views {

struct Cell {
  // NOLINTNEXTLINE(google-explicit-constructor): rows are written as lists of texts.
  Cell(std::string content, Tone cell_tone = Tone::kPlain)
      : text(std::move(content)), tone(cell_tone) {}

  std::string text;
  Tone tone;
};

struct Listing {
  std::vector<std::string> headings;
  // A letter for each column: l for text, r for figures.
  std::string alignment;
  std::vector<std::vector<Cell>> rows;
};

struct Section {
  bool empty() const { return sentences.empty() && listing.rows.empty(); }

  std::string title;
  std::vector<std::string> sentences;
  Listing listing;
};

// A line for each station.
Listing ListStations(std::span<const v1::Station* const> stations);

// Best first.
std::vector<const v1::LearnerForecast*> RankedLearners(const v1::Checkpoint& checkpoint);
Listing ListLearners(std::span<const v1::LearnerForecast* const> learners);

Section NotesSection(const v1::Checkpoint& checkpoint);
Section LearnersSection(const v1::Checkpoint& checkpoint);

// Each issued verdict that differs from the one before, and the last. Where none was issued, as on
// a file, the checkpoints stand in for them.
Section VerdictSection(const v1::Station& station);

}  // namespace forewarn::views
