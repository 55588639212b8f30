#pragma once

#include <filesystem>

// The parts of the labelling study. Each prints Markdown tables.
namespace forewarn {

// The labels that suggestions save, and whether the bounds hold on such campaigns.
void StudySuggestions(const std::filesystem::path& corpus, bool tuning);

// Whether the bounds hold when defects are added, by hand or by fair draws.
void StudyAddedDefects(const std::filesystem::path& corpus, bool tuning);

// How the labels that limits were said to need compare with those that they took.
void StudyBudgets(const std::filesystem::path& corpus, bool tuning);

}  // namespace forewarn
