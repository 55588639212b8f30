#pragma once

#include <span>
#include <string>
#include <string_view>

#include "forewarn/v1/sample.pb.h"

// CSV that a spreadsheet opens safely and that ReadDataFile reads back without guessing.
namespace forewarn {

// A text as a CSV cell. An apostrophe goes before whatever a spreadsheet would run as a formula.
std::string CsvText(std::string_view text);

// These append one line.
void AppendExportHeader(std::span<const v1::Feature> features, std::string& csv,
                        bool with_origin = false);
void AppendExportRow(std::span<const v1::Feature> features, const v1::Sample& sample,
                     std::string& csv, bool with_origin = false);

// The end of such a row, which is plain CSV.
void AppendValuesAndLabel(std::span<const v1::Feature> features, const v1::Sample& sample,
                          std::string& csv);

}  // namespace forewarn
