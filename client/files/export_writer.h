#pragma once

#include <span>
#include <string>
#include <string_view>

#include "forewarn/v1/sample.pb.h"

// CSV that a spreadsheet opens safely and that ReadDataFile reads back without guessing.
namespace forewarn {

// An export's first columns. The first of them marks the file as an export.
inline constexpr std::string_view kExportedId = "forewarn:id";
inline constexpr std::string_view kExportedPart = "forewarn:part";
inline constexpr std::string_view kExportedOperator = "forewarn:operator";
inline constexpr std::string_view kExportedLot = "forewarn:lot";
inline constexpr std::string_view kExportedTime = "forewarn:time";
// These end a feature's heading: the first always, the second where the name alone would mislead.
inline constexpr std::string_view kExportedNominal = ":nominal";
inline constexpr std::string_view kExportedNumeric = ":numeric";

// A text as a CSV cell. An apostrophe goes before whatever a spreadsheet would run as a formula.
std::string CsvText(std::string_view text);

// The text that CsvText was given, from the cell's content.
std::string_view WithoutApostrophe(std::string_view cell);

// These append one line.
void AppendExportHeader(std::span<const v1::Feature> features, std::string& csv);
void AppendExportRow(std::span<const v1::Feature> features, const v1::Sample& sample,
                     std::string& csv);

// The end of such a row, which is plain CSV.
void AppendValuesAndLabel(std::span<const v1::Feature> features, const v1::Sample& sample,
                          std::string& csv);

}  // namespace forewarn
