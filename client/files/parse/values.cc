#include "client/files/parse/values.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/files/parse/text.h"
#include "client/files/parse/times.h"

namespace forewarn::files {
namespace {

re2::StringPiece Piece(std::string_view text) { return {text.data(), text.size()}; }

std::optional<double> ReadPlain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return {};
  if (error == std::errc::result_out_of_range) return std::atof(std::string(text).c_str());
  if (std::isnan(value)) return {};
  // Adding zero turns -0 into 0, so that equal values have equal bits.
  return value + 0.0;
}

// The length of the thousands separator that the text starts with, or 0.
size_t SeparatorLength(std::string_view text, char decimal_mark) {
  for (const std::string_view separator : {".", ",", " ", "'", "\u00a0", "\u202f"}) {
    if (text.starts_with(separator) && separator[0] != decimal_mark) return separator.size();
  }
  return 0;
}

std::optional<double> ReadWithMark(std::string_view text, char decimal_mark) {
  std::string plain;
  for (const std::string_view sign : {"+", "-", "\u2212"}) {
    if (!text.starts_with(sign)) continue;
    if (sign != "+") plain = "-";
    text.remove_prefix(sign.size());
    break;
  }
  const auto take_digits = [&] {
    const size_t count = std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
    plain.append(text.substr(0, count));
    text.remove_prefix(count);
    return count;
  };
  if (text.starts_with('-')) return {};
  const bool leading_zero = text.starts_with('0');
  const size_t leading_digits = take_digits();
  while (const size_t length = SeparatorLength(text, decimal_mark)) {
    text.remove_prefix(length);
    if (leading_zero || leading_digits == 0 || leading_digits > 3 || take_digits() != 3) return {};
  }
  if (text.starts_with(decimal_mark)) {
    plain += '.';
    text.remove_prefix(1);
  }
  return ReadPlain(plain.append(text));
}

// A unit as a base and a power of ten: "mA" is "A" and -3. One that is not known is its own base.
std::pair<std::string_view, int> SplitUnit(std::string_view unit) {
  static constexpr std::pair<std::string_view, int> kPrefixes[] = {
      {"f", -15}, {"p", -12}, {"n", -9}, {"u", -6}, {"\u00b5", -6}, {"\u03bc", -6},
      {"m", -3},  {"c", -2},  {"h", 2},  {"k", 3},  {"M", 6},       {"G", 9}};
  for (const auto& [prefix, power] : kPrefixes) {
    if (unit.starts_with(prefix) &&
        IsAnyOf(unit.substr(prefix.size()),
                {"A", "V", "W", "F", "H", "Hz", "\u03a9", "\u2126", "Ohm", "ohm",
                 "s", "m", "g", "l", "L", "N",  "Nm",     "J",      "Pa",  "bar"})) {
      return {unit.substr(prefix.size()), power};
    }
  }
  return {unit, 0};
}

}  // namespace

bool IsMissing(std::string_view cell, std::span<const std::string> extra) {
  if (cell.empty() || std::ranges::find(extra, cell) != extra.end()) return true;
  if (cell[0] == '#' || cell.starts_with("Err:")) {
    // A spreadsheet's errors are in its language, such as #WERT! for #VALUE!.
    static const RE2 error(R"(#[^\s]+[!?]|#N/?[ADV]|#{3,}|Err:\d{3})");
    if (RE2::FullMatch(Piece(cell), error)) return true;
  }
  if (cell.size() > 4 || absl::ascii_isdigit(cell.back())) return false;
  // Most short words are ruled out here, which is quicker than folding their case.
  if (absl::ascii_isalpha(cell[0]) && absl::ascii_tolower(cell[0]) != 'n') return false;
  // "Na" is sodium.
  return IsAnyOf(cell, {"?", "NA", "na"}) ||
         IsAnyOf(FoldCase(cell), {"n/a", "#n/a", "<na>", "nan", "-nan", "null"});
}

NumberReadings ReadNumber(std::string_view cell) {
  if (const std::optional<double> plain = ReadPlain(cell)) {
    const size_t point = cell.find('.');
    if (point == std::string_view::npos) return {plain, plain};
    const bool may_group = point <= 4 && cell.size() == point + 4;
    return {plain, may_group ? ReadWithMark(cell, ',') : std::nullopt};
  }
  if (cell.empty() || absl::ascii_isalpha(cell[0])) return {};
  // Some business software, such as SAP, writes the minus last.
  if (cell.ends_with('-') && absl::ascii_isdigit(cell[0])) {
    const std::string usual = std::string("-").append(cell.substr(0, cell.size() - 1));
    return {ReadWithMark(usual, '.'), ReadWithMark(usual, ',')};
  }
  return {ReadWithMark(cell, '.'), ReadWithMark(cell, ',')};
}

std::optional<double> ReadDuration(std::string_view cell) {
  static const RE2 pattern(R"((\d\d?):(\d\d):(\d\d(?:\.\d+)?))");
  double hours = 0;
  double minutes = 0;
  double seconds = 0;
  if (!RE2::FullMatch(Piece(cell), pattern, &hours, &minutes, &seconds)) return std::nullopt;
  return (hours * 60 + minutes) * 60 + seconds;
}

NumberReadings Unit::ReadWithUnit(std::string_view cell) const {
  if (suffix == kDurationUnit) {
    const std::optional<double> seconds = ReadDuration(cell);
    return {seconds, seconds};
  }
  if (!cell.starts_with(prefix)) return ReadNumber(cell);
  cell.remove_prefix(prefix.size());
  const size_t end = cell.find_last_of("0123456789.,") + 1;
  const std::string_view written = Trim(cell.substr(end));
  if (written.empty() || suffix.empty()) return ReadNumber(Trim(cell));
  const auto [base, power] = SplitUnit(written);
  const auto [own_base, own_power] = SplitUnit(suffix);
  if (base != own_base) return {};
  NumberReadings readings = ReadNumber(Trim(cell.substr(0, end)));
  // Negative powers of ten are not exact, so those divide.
  const double factor = std::pow(10, std::abs(power - own_power));
  for (std::optional<double>* value : {&readings.point, &readings.comma}) {
    if (*value) **value = power > own_power ? **value * factor : **value / factor;
  }
  return readings;
}

Unit FindUnit(std::string_view cell) {
  const bool has_digit = std::ranges::any_of(cell, absl::ascii_isdigit);
  if (!has_digit || absl::ascii_isalpha(cell[0]) || ReadPlain(cell)) return {};
  // Compiling the Unicode classes takes longer than reading a small file, which seldom needs them.
  static const RE2 pattern(R"((\p{Sc}?)\pZ?[-+]?\d[\d.,]*\pZ?([\pL\p{Sc}%°/²³]{0,8}))");
  Unit unit;
  return RE2::FullMatch(Piece(cell), pattern, &unit.prefix, &unit.suffix) ? unit : Unit{};
}

std::string_view WithoutLimitSign(std::string_view cell) {
  for (const std::string_view sign : {"<=", ">=", "<", ">", "\u2264", "\u2265"}) {
    if (cell.starts_with(sign)) return Trim(cell.substr(sign.size()));
  }
  return cell;
}

bool IsQuantity(std::string_view cell) {
  cell = WithoutLimitSign(cell);
  return ReadNumber(cell).any() || IsTimestamp(cell) || !FindUnit(cell).empty();
}

std::optional<std::vector<double>> ReadNumberList(std::string_view cell) {
  constexpr std::string_view kSeparators = " ,;|\t\r\n[](){}";
  const bool bracketed = cell.ends_with(']') || cell.ends_with(')') || cell.ends_with('}');
  std::vector<double> numbers;
  for (size_t start = cell.find_first_not_of(kSeparators); start != std::string_view::npos;) {
    const size_t end = cell.find_first_of(kSeparators, start);
    const std::string_view item = cell.substr(start, end - start);
    const std::optional<double> number = ReadPlain(item);
    if (number || IsMissing(item, {}) || item == "None") {
      numbers.push_back(number.value_or(NAN));
    } else if (!IsAnyOf(item, {"array", "tensor"}) && !item.starts_with("np.") &&
               !item.starts_with("dtype=")) {
      return std::nullopt;
    }
    start = cell.find_first_not_of(kSeparators, end);
  }
  // Beside another separator, a comma is a decimal mark.
  const bool decimal_commas = cell.find(',') != std::string_view::npos &&
                              cell.find_first_of(";|") != std::string_view::npos;
  // Without brackets, whole numbers may be one code, as in "12 345 678".
  const bool plain_list =
      numbers.size() > 2 && (numbers.size() > 5 || cell.find('.') != std::string_view::npos);
  if (decimal_commas || !(bracketed ? numbers.size() > 1 : plain_list)) return std::nullopt;
  return numbers;
}

}  // namespace forewarn::files
