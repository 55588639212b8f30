#include "client/files/parse/times.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/time/civil_time.h"

namespace forewarn::files {
namespace {

// A time's numbers, before it is known which is which.
struct TimeFields {
  explicit TimeFields(std::string_view cell) {
    for (size_t start = 0, end = 0; start < cell.size(); start = std::max(end, start + 1)) {
      const auto same_kind =
          absl::ascii_isdigit(cell[start]) ? absl::ascii_isdigit : absl::ascii_isalpha;
      end = std::find_if_not(cell.begin() + start, cell.end(), same_kind) - cell.begin();
      if (end > start) Add(cell.substr(start, end - start));
    }
  }

  void Add(std::string_view token) {
    if (int number = 0; std::from_chars(token.begin(), token.end(), number).ec == std::errc()) {
      if (token.size() == 8 || (token.size() == 6 && numbers.size() == 3)) {
        numbers.insert(numbers.end(), {number / 10'000, number / 100 % 100, number % 100});
      } else {
        numbers.push_back(number);
      }
      return;
    }
    static constexpr std::array<std::string_view, 12> kMonths = {
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"};
    const std::string word = absl::AsciiStrToLower(std::string(token.substr(0, 3)));
    if (const auto* month = std::ranges::find(kMonths, word); month != kMonths.end()) {
      named_month = static_cast<int>(month - kMonths.begin()) + 1;
    }
    if (word == "am" || word == "pm") afternoon = word == "pm";
  }

  std::vector<int> numbers;
  int named_month = 0;
  std::optional<bool> afternoon;
};

}  // namespace

bool IsTimestamp(std::string_view cell) {
  if (std::ranges::count_if(cell, absl::ascii_isdigit) < 3) return false;
  static const std::string month =
      R"((?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?)";
  static const RE2 pattern(
      R"((?i)(?:[a-z]{3,9},? )?(?:)"
      R"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.](?:\d\d|\d{4})|\d{8}[T_ -]\d{6}Z?|)"
      R"(\d{1,4}\.?[-/ ]?)" +
      month + R"([-/ ]?\d{2,4}|)" + month +
      R"( +\d\d?,? (?:[\d:]{5,8} (?:[a-z]{3,4} )?)?\d{4}|)"
      R"(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?)(?:,? *[T _:]\d\d?[-:.]\d\d.*)?)");
  return RE2::FullMatch(re2::StringPiece(cell.data(), cell.size()), pattern);
}

std::optional<absl::Time> ReadTime(std::string_view cell, const char* format) {
  absl::Time time;
  if (!absl::ParseTime(format, {cell.data(), cell.size()}, &time, nullptr)) return std::nullopt;
  return time;
}

std::optional<absl::Time> ReadIsoTime(std::string_view cell) {
  constexpr size_t kDateLength = 10;
  if (cell.size() < kDateLength || cell[4] != '-') return std::nullopt;
  std::string iso(cell);
  if (iso.size() > kDateLength) iso[kDateLength] = 'T';
  for (const char* format :
       {"%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%dT%H:%M:%E*S%Ez", "%Y-%m-%dT%H:%M", "%Y-%m-%d"}) {
    if (const std::optional<absl::Time> time = ReadTime(iso, format)) return time;
  }
  return std::nullopt;
}

std::optional<absl::Time> ReadAnyTime(std::string_view cell, bool day_first) {
  if (!IsTimestamp(cell)) return std::nullopt;
  TimeFields fields(cell);
  std::vector<int>& numbers = fields.numbers;
  // Each branch leaves year, month and day, and then the time of day.
  if (fields.named_month > 0 && numbers.size() > 1) {
    auto year = std::ranges::find_if(numbers, [](int number) { return number > 1900; });
    if (year == numbers.end()) year = numbers.begin() + 1;
    std::rotate(numbers.begin(), year, year + 1);
    numbers.insert(numbers.begin() + 1, fields.named_month);
  } else if (cell.find(':') <= 2) {
    numbers.insert(numbers.begin(), {1970, 1, 1});
  } else if (numbers.size() >= 3 && numbers[0] <= 31) {
    std::swap(numbers[0], numbers[2]);
    if (!day_first) std::swap(numbers[1], numbers[2]);
  }
  numbers.resize(6);
  if (numbers[1] > 12) return std::nullopt;
  if (fields.afternoon) numbers[3] = numbers[3] % 12 + (*fields.afternoon ? 12 : 0);
  return absl::FromCivil(
      absl::CivilSecond(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]),
      absl::UTCTimeZone());
}

std::string FormatOfJavaPattern(std::string_view pattern) {
  // Longer spellings come before their beginnings.
  static constexpr std::pair<std::string_view, std::string_view> kFields[] = {
      {"yyyy", "%E4Y"}, {"yy", "%y"}, {"MMM", "%b"}, {"M", "%m"},      {"d", "%d"},
      {"H", "%H"},      {"h", "%I"},  {"m", "%M"},   {"ss.S", "%E*S"}, {"s", "%S"},
      {"a", "%p"},      {"E", "%a"},  {"X", "%Ez"},  {"Z", "%z"}};
  std::string format;
  for (bool quoted = false; !pattern.empty();) {
    const char first = pattern[0];
    if (quoted || !absl::ascii_isalpha(first)) {
      quoted ^= first == '\'';
      format.append(first == '%' ? 2 : first != '\'', first);
      pattern.remove_prefix(1);
      continue;
    }
    const auto* field = std::ranges::find_if(
        kFields, [pattern](const auto& entry) { return pattern.starts_with(entry.first); });
    if (field == std::end(kFields)) return "";
    format += field->second;
    pattern.remove_prefix(std::min(
        pattern.size(), pattern.find_first_not_of(field->first.back(), field->first.size())));
  }
  return format;
}

}  // namespace forewarn::files
