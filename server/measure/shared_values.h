#pragma once

#include <span>
#include <stop_token>

#include "server/table/table.h"

namespace forewarn {

// What exactly equal values say about labels. If rows that share values also share labels, enough
// samples let a learner look the answer up, however poorly it does today. Rows of one group are
// never compared with each other.
struct SharedValues {
  // Each row is paired with the one with which it shares the rarest values, as parts of one lot or
  // mould do. This is the pairs' TightDisagreement.
  double disagreement = 0;
  // How often a row differs in label from a duplicate, which has all the same values; a half if
  // nothing tells.
  double duplicate_disagreement = 0;
  // The logarithm of how many combinations of values there are to see, if the features are
  // independent. Rare values count for less.
  double log_combinations = 0;
};

// The result means nothing once stopped.
SharedValues MeasureSharedValues(const Table& table, std::span<const Row> group_of,
                                 const std::stop_token& stop);

}  // namespace forewarn
