#include "server/verdict/candidates.h"

#include <algorithm>
#include <iterator>

#include "server/measure/evidence/thresholds.h"

namespace forewarn {

std::vector<Candidate> ListCandidates(const v1::LearnerEvidence& learner) {
  std::vector<Candidate> candidates;
  for (int i = 0; i < learner.thresholds_size(); ++i) {
    Candidate& candidate = candidates.emplace_back();
    candidate.learner = &learner;
    candidate.threshold = learner.thresholds(i);
    const auto [escape, overkill] =
        std::pair(learner.escape_inflations(i), learner.overkill_inflations(i));
    candidate.inflations = {escape, overkill, std::max(escape, overkill)};
    for (const v1::ThresholdCounts& counts : learner.slices()) {
      const auto parts = [](double count, double total) {
        return Tally{count / kCountsPerPart, total / kCountsPerPart};
      };
      const Tally escapes = parts(counts.escapes(i), counts.defective_parts());
      const Tally overkills = parts(counts.overkills(i), counts.good_parts());
      const Tally mistypes = parts(counts.mistypes().empty() ? 0 : counts.mistypes(i), 0);
      const Tally drawn = counts.fair_defect_escapes().empty()
                              ? Tally()
                              : parts(counts.fair_defect_escapes(i), counts.fair_defect_parts());
      candidate.slices.push_back({escapes + drawn, overkills, escapes + overkills + mistypes});
      for (const Mistake kind : kMistakeKinds) {
        candidate.all[kind] = candidate.all[kind] + candidate.slices.back()[kind];
      }
    }
  }
  return candidates;
}

std::vector<Candidate> ListCandidates(const v1::Evidence& evidence) {
  std::vector<Candidate> candidates;
  for (const v1::LearnerEvidence& learner : evidence.learners()) {
    std::ranges::move(ListCandidates(learner), std::back_inserter(candidates));
  }
  return candidates;
}

}  // namespace forewarn
