// Which rows a learner got wrong.

#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "common/statistics.h"
#include "server/estimation/trials.h"

namespace forewarn {

// Each row's share of wrong answers, or NaN if it was not tested.
using RowErrors = std::vector<float>;

inline bool IsTested(float row_error) { return !std::isnan(row_error); }

// `trials` are one learner's, on the first of the splits.
RowErrors CountRowErrors(const Table& table, std::span<const Split> splits,
                         std::span<const Predictions> trials);

// Those of always answering this label.
RowErrors GuessErrors(const Table& table, uint32_t guess);

// The weighted errors of the tested rows from `first` up to `end`.
Tally SumErrors(const RowErrors& errors, std::span<const double> weights, Row first = 0,
                Row end = kMissing);

}  // namespace forewarn
