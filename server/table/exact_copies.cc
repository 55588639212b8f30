#include "server/table/exact_copies.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "common/random.h"

namespace forewarn {
namespace {

// Limits on how many twins chance would give a row. Below the first, a twin is always a copy.
// Below the second it is one if such rows have kExcess times as many twins as chance gives them.
constexpr double kUnlikelyTwins = 0.01;
constexpr double kFewTwins = 3;
constexpr double kExcess = 2;

// Columns with no more values than this are modelled within each class, which accounts for the
// dependence between coarse columns that all follow the label.
constexpr uint32_t kCoarseCardinality = 10;

// Values that recur this many times as often as others are a state, such as "nothing seen".
constexpr uint32_t kCommonStateFactor = 10;
// A state keeps coming back between other rows, where a stuck camera gives a few long runs. Sorting
// a file hides that, so a reading of nothing needs no runs.
constexpr uint32_t kCommonStateRuns = 10;

// The rows that have one combination of values.
struct Cell {
  Row first = 0;
  uint32_t size = 0;
  // The stretches of consecutive rows that they form.
  uint32_t runs = 0;
  // Its rows with the first row's label, and how many others like it chance would give that row.
  uint32_t same_label = 0;
  double chance_twins = 0;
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
double GridFill(const Column& column) {
  const auto numbers = column.numbers();
  if (numbers.size() < 3) return 1;
  std::vector<double> gaps(numbers.size() - 1);
  for (size_t i = 0; i < gaps.size(); ++i) gaps[i] = numbers[i + 1] - numbers[i];
  const auto median = gaps.begin() + (gaps.size() - 1) / 2;
  std::ranges::nth_element(gaps, median);
  return std::ranges::min(gaps) / *median;
}

// How many twins each cell's first row would have if the columns were independent, either within
// each class or overall.
std::vector<double> ExpectTwins(const Table& table, std::span<const uint32_t> class_sizes,
                                std::span<const Cell> cells, bool within_class) {
  const auto labels = table.labels().codes();
  std::vector<double> twins(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    twins[i] = (within_class ? class_sizes[labels[cells[i].first]] : table.row_count()) - 1;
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
    // A cell's own rows show that its value is common only as far as the grid is full.
    const double own_discount = 1 - GridFill(column);
    for (size_t i = 0; i < cells.size(); ++i) {
      const Cell& cell = cells[i];
      const double own = by_class ? cell.same_label : cell.size;
      const double total = by_class ? class_sizes[labels[cell.first]] : table.row_count();
      twins[i] *= (counts[slot(cell.first)] - own * own_discount) / total;
    }
  }
  return twins;
}

bool ReadsNothing(const Table& table, Row row) {
  return std::ranges::any_of(table.features(), &Column::numeric) &&
         std::ranges::all_of(table.features(), [&](const Column& column) {
           const uint32_t code = column.codes()[row];
           return !column.numeric() || code == kMissing || column.numbers()[code] == 0;
         });
}

bool HasExcessTwins(std::span<const Cell> cells) {
  double seen = 0;
  double expected = 0;
  for (const Cell& cell : cells) {
    if (cell.chance_twins >= kFewTwins) continue;
    seen += cell.same_label * (cell.same_label - 1.0);
    expected += cell.same_label * cell.chance_twins;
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
  // Where the values decide the label only jointly, as in a parity, no single column shows it, yet
  // every chance twin has the same label.
  const std::vector<double> within = ExpectTwins(table, class_sizes, cells, true);
  const std::vector<double> overall = ExpectTwins(table, class_sizes, cells, false);
  for (size_t i = 0; i < cells.size(); ++i) {
    const bool one_label = cells[i].same_label == cells[i].size;
    cells[i].chance_twins = one_label ? std::max(within[i], overall[i]) : within[i];
  }
  const double twin_limit = HasExcessTwins(cells) ? kFewTwins : kUnlikelyTwins;

  std::vector<uint32_t> commonest_in_cell(cells.size());
  for (Row row = 0; row < table.row_count(); ++row) {
    commonest_in_cell[cell_of_row[row]] += labels[row] == commonest;
  }

  std::vector<bool> holds_copies(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    const Cell& cell = cells[i];
    const double usual_size = (table.row_count() - cell.size + 1.0) / cells.size();
    // Only the commonest label has such states: in a rare one they are more likely padding.
    const bool common_state =
        2 * commonest_in_cell[i] > cell.size && cell.size > kCommonStateFactor * usual_size &&
        (cell.runs >= std::min(kCommonStateRuns, cell.size / 2) || ReadsNothing(table, cell.first));
    holds_copies[i] = cell.chance_twins < twin_limit && !common_state;
  }
  for (Row row = 0; row < table.row_count(); ++row) {
    if (holds_copies[cell_of_row[row]]) originals[row] = cells[cell_of_row[row]].first;
  }
  return originals;
}

}  // namespace forewarn
