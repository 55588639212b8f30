#include "server/measure/evidence/consensus.h"

#include <algorithm>
#include <numeric>

namespace forewarn {

void Consensus::Add(const Votes& votes) {
  auto count = counts_.begin();
  for (Row row = 0; row < table_.row_count(); ++row) {
    for (const uint16_t added : votes.of(row)) *count++ += added;
  }
}

uint32_t Consensus::Favourite(Row row) const {
  const auto votes = of(row);
  return std::ranges::max_element(votes) - votes.begin();
}

double Consensus::Share(Row row, uint32_t label) const {
  const auto votes = of(row);
  return votes[label] / std::max(std::accumulate(votes.begin(), votes.end(), 0.0), 1.0);
}

}  // namespace forewarn
