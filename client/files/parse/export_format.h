#pragma once

#include <array>
#include <string_view>

// What the writer and the reader of `forewarn export` files agree on.
namespace forewarn {

// An export's first columns.
inline constexpr std::string_view kExportedId = "forewarn:id";
inline constexpr std::string_view kExportedPart = "forewarn:part";
inline constexpr std::string_view kExportedOperator = "forewarn:operator";
inline constexpr std::string_view kExportedLot = "forewarn:lot";
inline constexpr std::string_view kExportedTime = "forewarn:time";
// Only a station that has picked samples has this column, whose words are indexed by Origin.
inline constexpr std::string_view kExportedOrigin = "forewarn:origin";
inline constexpr std::array<std::string_view, 3> kExportedOrigins = {"", "picked", "fair defect"};
// A nominal feature's heading always ends in its type. A numeric one's does if its name has a
// colon.
inline constexpr std::string_view kExportedNominal = ":nominal";
inline constexpr std::string_view kExportedNumeric = ":numeric";

// Whether a header that starts with this cell is an export's.
inline bool IsExportHeader(std::string_view first_cell) { return first_cell == kExportedId; }

// Whether a file with this text is an export, as it was written.
inline bool IsExport(std::string_view text) {
  return IsExportHeader(text.substr(0, text.find(',')));
}

// A cell's text without the apostrophes that CsvText may have put around it.
inline std::string_view WithoutApostrophe(std::string_view cell) {
  if (!cell.starts_with('\'')) return cell;
  cell.remove_prefix(1);
  if (cell.ends_with('\'')) cell.remove_suffix(1);
  return cell;
}

}  // namespace forewarn
