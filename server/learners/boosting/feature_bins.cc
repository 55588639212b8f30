#include "server/learners/boosting/feature_bins.h"

#include <algorithm>

namespace forewarn {
namespace {

constexpr uint32_t kMostValueBins = 255;
constexpr uint32_t kLeastCategoryRows = 3;

// Just past the midpoint, so that rounding in another unit cannot move a value across it.
double ThresholdBetween(double below, double above) {
  constexpr double kShare = 0.5 + 1e-7;
  const double threshold = below * (1 - kShare) + above * kShare;
  return threshold >= below && threshold < above ? threshold : below;
}

uint8_t BinOfNumber(std::span<const double> thresholds, double number) {
  if (thresholds.empty()) return 1;
  // A binary search without branches, which would be guessed wrong half of the time.
  size_t first = 0;
  for (size_t count = thresholds.size(); count > 1; count -= count / 2) {
    first += thresholds[first + count / 2] < number ? count / 2 : 0;
  }
  return 1 + first + (thresholds[first] < number);
}

void FindBins(const FeatureBins& bins, const Column& column, std::span<const Row> rows,
              uint8_t* row_bins) {
  for (const Row row : rows) {
    const uint32_t code = column.codes()[row];
    if (bins.numeric) {
      *row_bins++ = code == kMissing ? 0 : BinOfNumber(bins.thresholds, column.numbers()[code]);
    } else {
      *row_bins++ = bins.categories.NumberOf(code);
    }
  }
}

}  // namespace

BinnedRows::BinnedRows(std::span<const FeatureBins> bins, std::span<const Column> features,
                       std::span<const Row> rows)
    : BinnedRows(rows.size(), bins.size()) {
  for (size_t i = 0; i < bins.size(); ++i) FindBins(bins[i], features[i], rows, of(i));
}

FeatureBins ChooseBins(const Fold& fold, uint32_t feature, uint8_t* row_bins) {
  const Column& column = fold.features()[feature];
  FeatureBins bins;
  bins.numeric = column.numeric();
  if (!bins.numeric) {
    bins.categories = CommonCategories(column, fold.train(), kLeastCategoryRows, kMostValueBins);
    FindBins(bins, column, fold.train(), row_bins);
    return bins;
  }
  std::fill_n(row_bins, fold.train().size(), 0);
  const std::span<const Row> sorted = fold.SortedTrain(feature);
  const std::span<const uint32_t> codes = column.codes();
  size_t bin_start = 0;
  for (size_t i = 0; i < sorted.size(); ++i) {
    // A bin closes when it has its share of the rows that are left, so one frequent value does
    // not use up the bins of the others.
    const size_t bins_left = kMostValueBins - bins.thresholds.size();
    if ((i - bin_start) * bins_left >= sorted.size() - bin_start &&
        codes[sorted[i - 1]] != codes[sorted[i]]) {
      bins.thresholds.push_back(ThresholdBetween(column.numbers()[codes[sorted[i - 1]]],
                                                 column.numbers()[codes[sorted[i]]]));
      bin_start = i;
    }
    row_bins[fold.index(sorted[i])] = 1 + bins.thresholds.size();
  }
  return bins;
}

}  // namespace forewarn
