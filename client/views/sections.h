#pragma once

#include <cstddef>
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

struct Fact {
  std::string name;
  std::string value;
};

// A line for each station.
Listing ListStations(std::span<const v1::Station* const> stations);

// The key figures. The station must have its verdict's checkpoint, if there is one.
std::vector<Fact> KeyFacts(const v1::Station& station);

// Best first.
std::vector<const v1::LearnerForecast*> RankedLearners(const v1::Checkpoint& checkpoint);
Listing ListLearners(std::span<const v1::LearnerForecast* const> learners);

Section NotesSection(const v1::Checkpoint& checkpoint);
Section LearnersSection(const v1::Checkpoint& checkpoint);

// Each issued verdict that differs from the one before, and the last. Where none was issued, as on
// a file, the checkpoints stand in for them.
Section VerdictSection(const v1::Station& station);

Listing ListSuspects(const v1::LabelReview& review, size_t limit);

// Escapes and overkill, recall, drift, operators, disputed parts and suspects, each only if there
// is something to say, and with at most `row_limit` rows.
std::vector<Section> DiagnosisSections(const v1::Station& station, const v1::Diagnosis& diagnosis,
                                       size_t row_limit);

}  // namespace forewarn::views
