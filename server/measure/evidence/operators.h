#pragma once

#include <span>
#include <vector>

#include "forewarn/v1/diagnosis.pb.h"
#include "server/measure/evidence/consensus.h"
#include "server/table/table.h"

namespace forewarn {

// Each operator's disagreement with the consensus, escapes and overkill, indexed by operator code.
// Operators are compared on parts that the learners give the same class with like confidence
// (Mantel and Haenszel 1959), so whoever is handed the hard parts is not blamed for them.
std::vector<v1::OperatorSummary> CompareOperators(const Table& table, std::span<const Row> group_of,
                                                  const Consensus& consensus, uint32_t good_class);

}  // namespace forewarn
