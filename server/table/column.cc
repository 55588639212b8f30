#include "server/table/column.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>

namespace forewarn {

void Column::AppendNumbers(std::span<const double> numbers) {
  std::vector<std::pair<double, Row>> added;
  added.reserve(numbers.size());
  for (const double number : numbers) {
    if (std::isnan(number)) {
      has_missing_ = true;
    } else {
      // Adding zero turns -0 into 0, so that which of them came first leaves no trace.
      added.emplace_back(number + 0.0, codes_.size());
    }
    codes_.push_back(kMissing);
  }
  // Without branches, half of which would be mispredicted.
  boost::sort::pdqsort_branchless(added.begin(), added.end(), [](const auto& a, const auto& b) {
    return (a.first < b.first) | ((a.first == b.first) & (a.second < b.second));
  });

  std::vector<double> merged_numbers;
  std::vector<Row> merged_rows;
  merged_numbers.reserve(numbers_.size() + added.size());
  merged_rows.reserve(sorted_rows_.size() + added.size());
  positions_.resize(codes_.size());
  const auto place = [&](double number, Row row) {
    if (merged_numbers.empty() || merged_numbers.back() != number) merged_numbers.push_back(number);
    codes_[row] = merged_numbers.size() - 1;
    positions_[row] = merged_rows.size();
    merged_rows.push_back(row);
  };
  auto next = added.begin();
  for (const Row row : sorted_rows_) {
    const double number = numbers_[codes_[row]];
    for (; next != added.end() && next->first < number; ++next) {
      place(next->first, next->second);
    }
    place(number, row);
  }
  for (; next != added.end(); ++next) place(next->first, next->second);
  numbers_ = std::move(merged_numbers);
  sorted_rows_ = std::move(merged_rows);

  if (!has_missing_) return;
  uint32_t position = sorted_rows_.size();
  for (Row row = 0; row < codes_.size(); ++row) {
    if (codes_[row] == kMissing) positions_[row] = position++;
  }
}

void Column::AppendCategory(const std::string& category) {
  codes_.push_back(categories_.Add(category));
  has_missing_ |= category.empty();
}

Column Column::Select(std::span<const Row> rows, bool keep_codes) const {
  Column selected(name_, numeric_);
  if (keep_codes) selected.categories_ = categories_;
  std::vector<double> numbers;
  for (const Row row : rows) {
    const uint32_t code = codes_[row];
    if (numeric_) {
      numbers.push_back(code == kMissing ? NAN : numbers_[code]);
    } else {
      selected.AppendCategory(code == kMissing ? "" : categories_.text(code));
    }
  }
  if (numeric_) selected.AppendNumbers(numbers);
  return selected;
}

size_t Column::MemoryBytes() const {
  // A dictionary entry is two strings and a hash node.
  constexpr size_t kBytesPerCategory = 128;
  return (codes_.capacity() + positions_.capacity()) * sizeof(uint32_t) +
         numbers_.capacity() * sizeof(double) + sorted_rows_.capacity() * sizeof(Row) +
         categories_.size() * kBytesPerCategory;
}

}  // namespace forewarn
