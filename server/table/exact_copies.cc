// Two rows match if all their feature values are equal. They may be copies of one sample, or
// different parts whose coarse features coincide. To tell which, the number of matches is compared
// with the number that chance would give if the features were independent.

#include "server/table/exact_copies.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "common/random.h"

namespace forewarn {
namespace {

// If chance would give a row fewer than kUnlikelyMatches, its matches are always copies. If it
// would give fewer than kFewMatches, they are copies when such rows have, overall, more than
// kExcess times as many matches as chance explains.
constexpr double kUnlikelyMatches = 0.01;
constexpr double kFewMatches = 3;
constexpr double kExcess = 2;

// Columns with no more values than this are modelled within each class, which accounts for the
// dependence between coarse columns that all follow the label.
constexpr uint32_t kCoarseCardinality = 10;

// A combination of values that recurs this many times as often as the others is a common state of
// the line, such as "no defect seen", and its rows are not copies.
constexpr uint32_t kCommonStateFactor = 10;
// It also recurs this many times as often as the others of its class.
constexpr uint32_t kClassStateFactor = 2;
// A common state returns in at least this many separate runs of rows, whereas a stuck camera gives
// a few long runs. Sorting a file merges the runs, so a state of all zeros needs none.
constexpr uint32_t kCommonStateRuns = 10;

// The rows that have one combination of values.
struct Cell {
  Row first = 0;
  uint32_t size = 0;
  // How many runs of consecutive rows they form.
  uint32_t runs = 0;
  // How many of the rows have the first row's label, and how many matches chance would give that
  // row.
  uint32_t same_label = 0;
  double chance_matches = 0;
};

// Each row's index in `cells`. Two of 200,000 rows share a hash once in a billion tables.
std::vector<uint32_t> SortIntoCells(const Table& table, std::vector<Cell>& cells) {
  std::vector<uint64_t> hashes(table.row_count());
  for (const Column& column : table.features()) {
    for (Row row = 0; row < hashes.size(); ++row) {
      hashes[row] = DeriveSeed(hashes[row], column.codes()[row]);
    }
  }
  const auto labels = table.labels().codes();
  std::unordered_map<uint64_t, uint32_t> cell_of_hash(hashes.size());
  std::vector<uint32_t> cell_of_row(hashes.size());
  for (Row row = 0; row < hashes.size(); ++row) {
    const auto [entry, added] = cell_of_hash.try_emplace(hashes[row], cells.size());
    if (added) cells.push_back({.first = row});
    Cell& cell = cells[cell_of_row[row] = entry->second];
    ++cell.size;
    cell.runs += row == 0 || hashes[row] != hashes[row - 1];
    cell.same_label += labels[row] == labels[cell.first];
  }
  return cell_of_row;
}

// The share of the values that a column could hold which it does hold: 1 for counts and
// categories, and near 0 for fine measurements, whose smallest gap is far below the usual one.
double ValueDensity(const Column& column) {
  const auto numbers = column.numbers();
  if (numbers.size() < 3) return 1;
  std::vector<double> gaps(numbers.size() - 1);
  for (size_t i = 0; i < gaps.size(); ++i) gaps[i] = numbers[i + 1] - numbers[i];
  const auto median = gaps.begin() + (gaps.size() - 1) / 2;
  std::ranges::nth_element(gaps, median);
  return std::ranges::min(gaps) / *median;
}

// How many matches each cell's first row would have if the columns were independent, either within
// each class or overall.
std::vector<double> ExpectedMatches(const Table& table, std::span<const uint32_t> class_sizes,
                                    std::span<const Cell> cells, bool within_class) {
  const auto labels = table.labels().codes();
  std::vector<double> matches(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    matches[i] = (within_class ? class_sizes[labels[cells[i].first]] : table.row_count()) - 1;
  }
  std::vector<uint32_t> counts;
  for (const Column& column : table.features()) {
    const bool by_class = within_class && column.cardinality() <= kCoarseCardinality;
    const uint32_t width = column.cardinality() + 1;
    const auto slot = [&](Row row) {
      return (by_class ? labels[row] * width : 0) + std::min(column.codes()[row], width - 1);
    };
    counts.assign(by_class ? table.class_count() * width : width, 0);
    for (Row row = 0; row < table.row_count(); ++row) ++counts[slot(row)];
    // In a fine measurement, a cell's own rows are no evidence that its value is common, so they
    // count only in proportion to the column's density.
    const double own_discount = 1 - ValueDensity(column);
    for (size_t i = 0; i < cells.size(); ++i) {
      const Cell& cell = cells[i];
      const double own = by_class ? cell.same_label : cell.size;
      const double total = by_class ? class_sizes[labels[cell.first]] : table.row_count();
      matches[i] *= (counts[slot(cell.first)] - own * own_discount) / total;
    }
  }
  return matches;
}

bool IsAllZeroOrMissing(const Table& table, Row row) {
  return std::ranges::any_of(table.features(), &Column::numeric) &&
         std::ranges::all_of(table.features(), [&](const Column& column) {
           const uint32_t code = column.codes()[row];
           return !column.numeric() || code == kMissing || column.numbers()[code] == 0;
         });
}

bool HasExcessMatches(std::span<const Cell> cells) {
  double seen = 0;
  double expected = 0;
  for (const Cell& cell : cells) {
    if (cell.chance_matches >= kFewMatches) continue;
    seen += cell.same_label * (cell.same_label - 1.0);
    expected += cell.same_label * cell.chance_matches;
  }
  return seen > kExcess * expected;
}

}  // namespace

std::vector<Row> FindExactCopies(const Table& table) {
  std::vector<Row> originals(table.row_count());
  std::iota(originals.begin(), originals.end(), 0);
  std::vector<Cell> cells;
  const std::vector<uint32_t> cell_of_row = SortIntoCells(table, cells);
  if (cells.size() == table.row_count()) return originals;

  const auto labels = table.labels().codes();
  std::vector<uint32_t> class_sizes(table.class_count());
  for (const uint32_t label : labels) ++class_sizes[label];
  const uint32_t commonest = std::ranges::max_element(class_sizes) - class_sizes.begin();
  // If the features decide the label only jointly, as in a parity problem, no single column depends
  // on the class, yet every chance match has the same label. The overall estimate covers that case.
  const std::vector<double> within = ExpectedMatches(table, class_sizes, cells, true);
  const std::vector<double> overall = ExpectedMatches(table, class_sizes, cells, false);
  for (size_t i = 0; i < cells.size(); ++i) {
    const bool one_label = cells[i].same_label == cells[i].size;
    cells[i].chance_matches = one_label ? std::max(within[i], overall[i]) : within[i];
  }
  const double max_chance_matches = HasExcessMatches(cells) ? kFewMatches : kUnlikelyMatches;

  std::vector<uint32_t> commonest_in_cell(cells.size());
  for (Row row = 0; row < table.row_count(); ++row) {
    commonest_in_cell[cell_of_row[row]] += labels[row] == commonest;
  }
  const double cells_of_commonest = cells.size() - std::ranges::count(commonest_in_cell, 0);

  std::vector<bool> holds_copies(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    const Cell& cell = cells[i];
    const double usual_size = (table.row_count() - cell.size + 1.0) / cells.size();
    // Only the commonest class has such states. Repeats in a rare class are more likely
    // oversampling.
    const bool keeps_returning = cell.runs >= std::min(kCommonStateRuns, cell.size / 2);
    // Oversampling can make a rare class the commonest, but then all of its rows recur alike.
    const double usual_in_class =
        (class_sizes[commonest] - commonest_in_cell[i] + 1.0) / cells_of_commonest;
    const bool stands_out_in_class = cell.size > kClassStateFactor * usual_in_class;
    const bool common_state =
        2 * commonest_in_cell[i] > cell.size && cell.size > kCommonStateFactor * usual_size &&
        ((keeps_returning && stands_out_in_class) || IsAllZeroOrMissing(table, cell.first));
    holds_copies[i] = cell.chance_matches < max_chance_matches && !common_state;
  }
  for (Row row = 0; row < table.row_count(); ++row) {
    if (holds_copies[cell_of_row[row]]) originals[row] = cells[cell_of_row[row]].first;
  }
  return originals;
}

}  // namespace forewarn
