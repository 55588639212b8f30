#include "client/files/parse/values.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "client/files/parse/text.h"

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

}  // namespace

bool IsMissing(std::string_view cell, std::span<const std::string> extra) {
  if (cell.empty() || std::ranges::find(extra, cell) != extra.end()) return true;
  if (cell.size() > 4 || absl::ascii_isdigit(cell.back())) return false;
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

std::string_view Unit::Strip(std::string_view cell) const {
  const size_t length = prefix.size() + suffix.size();
  if (length == 0 || cell.size() <= length) return cell;
  if (!cell.starts_with(prefix) || !cell.ends_with(suffix)) return cell;
  return Trim(cell.substr(prefix.size(), cell.size() - length));
}

Unit FindUnit(std::string_view cell) {
  const bool has_digit = std::ranges::any_of(cell, absl::ascii_isdigit);
  if (!has_digit || absl::ascii_isalpha(cell[0]) || ReadPlain(cell)) return {};
  // Compiling the Unicode classes takes longer than reading a small file, which seldom needs them.
  static const RE2 pattern(R"((\p{Sc}?)\pZ?[-+]?\d[\d.,]*\pZ?([\pL\p{Sc}%°/²³]{0,8}))");
  Unit unit;
  return RE2::FullMatch(Piece(cell), pattern, &unit.prefix, &unit.suffix) ? unit : Unit{};
}

bool IsTimestamp(std::string_view cell) {
  if (std::ranges::count_if(cell, absl::ascii_isdigit) < 3) return false;
  static const RE2 pattern(
      R"((?i)(?:[a-z]{3,9},? )?(?:)"
      R"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d|\d{4})|\d{8}[T_]\d{6}Z?|)"
      R"(\d\d?\.?[- ](?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[- ]\d{2,4}|)"
      R"((?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?,? \d{4}|)"
      R"(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?)(?:,? *[T _]\d\d?[-:.]\d\d.*)?)");
  return RE2::FullMatch(Piece(cell), pattern);
}

}  // namespace forewarn::files
