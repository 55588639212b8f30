#include "server/calibration/term_selection.h"

#include <gmock/gmock.h>

#include "common/random.h"

namespace forewarn {
namespace {

using testing::ElementsAre;

// The target is 1 + 3b - c and noise, in ten families. The terms are 1, a, b, c, and one that gives
// the noise away in the first family and is noise itself in the others.
Observations Candidates() {
  Random random(1);
  Observations rows;
  rows.term_count = 5;
  for (int i = 0; i < 2000; ++i) {
    const int family = i / 200;
    const double b = random.Unit();
    const double c = random.Unit();
    const double noise = (family == 0 ? 5 : 0.1) * (random.Unit() - 0.5);
    rows.terms.insert(rows.terms.end(),
                      {1, random.Unit(), b, c, family == 0 ? noise : 0.01 * random.Unit()});
    rows.targets.push_back(1 + 3 * b - c + noise);
    rows.weights.push_back(1);
    rows.families.push_back(family);
  }
  return rows;
}

TEST(SelectTerms, TakesWhatHelpsOtherFamiliesStrongestFirst) {
  EXPECT_THAT(SelectTerms(Candidates(), {}, {.required_terms = 1, .least_gain = 0.1}),
              ElementsAre(0, 2, 3));
}

TEST(SelectTerms, KeepsToItsLimits) {
  EXPECT_THAT(SelectTerms(Candidates(), {}, {.required_terms = 2, .most_terms = 3}),
              ElementsAre(0, 1, 2));
  EXPECT_THAT(
      SelectTerms(Candidates(), {}, {.required_terms = 1, .least_gain = 0.1, .positive = true}),
      ElementsAre(0, 2));
}

}  // namespace
}  // namespace forewarn
