#include "client/files/infer/metadata.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <unordered_set>
#include <vector>

#include "client/files/infer/feature_types.h"
#include "client/files/parse/names.h"
#include "client/files/parse/text.h"
#include "client/files/parse/times.h"

namespace forewarn::files {
namespace {

// With fewer rows, a measurement can look like anything.
constexpr size_t kRowsForPattern = 10;

bool IsWhole(double value) { return std::abs(value) < 0x1p53 && value == std::floor(value); }

bool HasConstantStep(std::span<const double> values) {
  const double step = values[1] - values[0];
  const auto differs = [step](double a, double b) {
    return !(std::abs(b - a - step) < 1e-6 * std::abs(step));
  };
  return std::ranges::adjacent_find(values, differs) == values.end();
}

bool AreDistinct(std::span<const double> values) {
  std::unordered_set<double> seen;
  return std::ranges::all_of(values, [&seen](double value) { return seen.insert(value).second; });
}

// Days since 1900, from 2009 to 2064.
bool IsSpreadsheetDate(double value) { return value > 40'000 && value < 60'000; }

std::string_view FindInNumbers(const ScannedTable& table, size_t column) {
  std::vector<double> values = table.contents(column).values;
  std::erase_if(values, [](double value) { return std::isnan(value); });
  const std::string& name = table.name(column);
  const size_t count = values.size();
  const bool whole = std::ranges::all_of(values, IsWhole);
  if (whole && NamesIdentifier(name) && IdentifiesRows(table.CountDistinct(column, count), count)) {
    return kSerialNumbers;
  }
  if (count < 3 || count * 2 < table.row_count()) return {};
  const bool counter = NamesCounter(name);
  if ((counter || count >= kRowsForPattern) && HasConstantStep(values)) return kRowNumbers;
  if (count < kRowsForPattern) return {};

  const bool ordered =
      values.front() != values.back() &&
      (std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater<>()));
  const bool dated =
      NormalizedName(name).ends_with("date") || NormalizedName(name).ends_with("timestamp");
  if ((ordered || dated) && std::ranges::all_of(values, IsClockReading)) return kTimestamps;
  // Sorted areas and codes fall in this range too, but they lack the fraction for the time of day.
  if ((dated || (ordered && (counter || !whole))) &&
      std::ranges::all_of(values, IsSpreadsheetDate)) {
    return kTimestamps;
  }
  if (ordered && counter && (dated || table.CountDistinct(column, count) * 2 > count)) {
    return whole ? kSerialNumbers : kTimestamps;
  }
  if (!whole || !AreDistinct(values)) return {};
  // Whole measurements from so narrow a range would repeat. If many repeats are expected and there
  // is none, the values were handed out one by one.
  const auto [lowest, highest] = std::ranges::minmax(values);
  const double expected_repeats = 0.5 * count * count / (highest - lowest + 1);
  if (counter && (expected_repeats > 15 || count >= 50)) return kSerialNumbers;
  return expected_repeats > 15 ? kUnexplained : std::string_view();
}

bool IsFileName(std::string_view text) {
  const size_t dot = text.rfind('.');
  return dot != std::string_view::npos &&
         IsAnyOf(FoldCase(text.substr(dot + 1)),
                 {"bmp", "csv", "gif", "jpeg", "jpg", "npy", "png", "tif", "tiff", "wav", "webp"});
}

std::string_view FindInWords(const ScannedTable& table, size_t column) {
  const std::vector<std::string_view> texts = table.FirstTexts(column);
  if (std::ranges::count_if(texts, IsTimestamp) * 5 >= std::ssize(texts) * 4) return kTimestamps;
  if (std::ranges::all_of(texts, IsFileName)) return kFileNames;

  const ColumnContents& contents = table.contents(column);
  const size_t count = contents.filled();
  const size_t distinct = table.CountDistinct(column, count);
  if (NamesIdentifier(table.name(column)) && IdentifiesRows(distinct, count)) {
    return kSerialNumbers;
  }
  if (!contents.unit.empty() || HoldsLists(table, column)) return {};
  const bool nearly_unique = count >= kRowsForPattern && distinct * 10 >= count * 9;
  if (nearly_unique || (distinct > 50 && distinct * 4 > count)) return kUnexplained;
  return {};
}

bool IsNearlyMonotone(std::vector<double> times) {
  if (times.size() < 2 || times.front() == times.back()) return false;
  if (times.front() > times.back()) std::ranges::reverse(times);
  const double jitter = (times.back() - times.front()) / 10;
  double latest = times.front();
  return std::ranges::all_of(times, [&](double time) {
    latest = std::max(latest, time);
    return latest - time <= jitter;
  });
}

}  // namespace

bool IsClockReading(double value) {
  return (value > 1e9 && value < 4e9) || (value > 1e12 && value < 4e12) ||
         (value > 2e7 && value < 2.1e7) || (value > 2e13 && value < 2.1e13);
}

bool FollowsTime(const ScannedTable& table, size_t column, std::span<const size_t> rows) {
  constexpr size_t kRowsToRead = 1000;
  const std::string& format = table.raw().headings[column].time_format;
  const auto follows = [&](bool day_first) {
    std::vector<double> times;
    const size_t count = std::min(rows.size(), kRowsToRead);
    for (size_t i = 0; i < count; ++i) {
      const size_t row = rows[i * (rows.size() - 1) / std::max<size_t>(count - 1, 1)];
      const std::string_view text = table.Text(row, column);
      if (text.empty()) continue;
      const std::optional<absl::Time> time =
          format.empty() ? ReadAnyTime(text, day_first) : ReadTime(text, format.c_str());
      times.push_back(time ? static_cast<double>(absl::ToUnixSeconds(*time))
                           : table.contents(column).values[row]);
    }
    const size_t filled = times.size();
    std::erase_if(times, [](double time) { return std::isnan(time); });
    return times.size() * 10 >= filled * 9 && IsNearlyMonotone(std::move(times));
  };
  return follows(true) || follows(false);
}

std::string_view DetectMetadata(const ScannedTable& table, size_t column) {
  const ColumnContents& contents = table.contents(column);
  const DeclaredType declared = table.raw().headings[column].type;
  if (declared == DeclaredType::kTime) return kTimestamps;
  if (table.raw().exported || contents.filled() == 0) return {};
  if (contents.words.count > (NamesIdentifier(table.name(column)) ? 0 : 9 * contents.numbers)) {
    return FindInWords(table, column);
  }
  return contents.all_numbers() ? FindInNumbers(table, column) : std::string_view();
}

}  // namespace forewarn::files
