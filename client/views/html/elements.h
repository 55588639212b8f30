#pragma once

#include <span>
#include <string>
#include <string_view>

#include "client/views/key_facts.h"
#include "client/views/sections.h"

// Sections and facts as HTML. Each is empty if there is nothing to say.
namespace forewarn::views {

// `figure` is HTML, and goes between the sentences and the table.
std::string SectionHtml(const Section& section, std::string_view figure = "");

// Two sections side by side, where there is room.
std::string PairHtml(std::string_view left, std::string_view right);

std::string FactsHtml(std::span<const Fact> facts);

// A chapter of the page, whose content is HTML.
std::string ChapterHtml(std::string_view title, std::string_view content);

}  // namespace forewarn::views
