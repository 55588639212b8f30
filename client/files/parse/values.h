#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What a single cell says.
namespace forewarn::files {

// Empty, one of the usual marks such as NA or a spreadsheet's #DIV/0!, or one of `extra`.
bool IsMissing(std::string_view cell, std::span<const std::string> extra);

// A cell's value under each decimal mark, the other mark grouping thousands. "1,5" has one reading,
// "15" two that agree and "1,500" two that differ.
struct NumberReadings {
  bool any() const { return point || comma; }

  std::optional<double> point;
  std::optional<double> comma;
};

// A number too large for a double is infinite. NaN is no number.
NumberReadings ReadNumber(std::string_view cell);

// The seconds in a cell such as "0:01:43.5".
std::optional<double> ReadDuration(std::string_view cell);

// The suffix of the Unit that reads such cells.
inline constexpr std::string_view kDurationUnit = "h:mm:ss";

// What stands around a number, such as "$" or " mm".
struct Unit {
  bool empty() const { return prefix.empty() && suffix.empty(); }

  // The cell's number in this unit. It may have no unit, or this one with another SI prefix.
  NumberReadings Read(std::string_view cell) const {
    return empty() ? ReadNumber(cell) : ReadWithUnit(cell);
  }

  std::string prefix;
  std::string suffix;

 private:
  NumberReadings ReadWithUnit(std::string_view cell) const;
};

// Empty unless the cell is a number with a currency sign before it or a unit after it.
Unit FindUnit(std::string_view cell);

// "<0.50" without its sign: the limit of an instrument's range, which the value lay beyond.
std::string_view WithoutLimitSign(std::string_view cell);

// Whether the cell is a number, with or without a unit, or a time.
bool IsQuantity(std::string_view cell);

// The numbers of a cell such as "[0.5, 2, nan]", as Python prints them, or of three or more with no
// brackets.
std::optional<std::vector<double>> ReadNumberList(std::string_view cell);

}  // namespace forewarn::files
