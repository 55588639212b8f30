#include "tests/studies/diagnosis/true_rates.h"

#include <algorithm>
#include <cmath>

#include "common/statistics.h"
#include "server/measure/learner_choice.h"

namespace forewarn {

TrueRates::TrueRates(const Table& table, std::span<const Split> splits,
                     const std::string& good_label) {
  const uint8_t good = table.labels().categories().Find(good_label);
  const auto all_trials = RunTrials(table, splits, LearnersFor({}), {0, {good}}, {}).value();
  for (const Trials& trials : all_trials) {
    std::vector<Answer>& answers = answers_.emplace_back();
    for (size_t fit = 0; fit < splits.size(); ++fit) {
      for (size_t i = 0; i < splits[fit].test.size(); ++i) {
        answers.push_back({table.labels().codes()[splits[fit].test[i]] == good,
                           trials[fit].classes[i] == good, trials[fit].scores[i]});
      }
    }
  }
}

Rates TrueRates::At(const v1::OperatingPoint& point) const {
  const auto learners = LearnersFor({});
  const auto learner = std::ranges::find(learners, point.learner(), &LearnerKind::name);
  Tally escapes;
  Tally overkills;
  for (const Answer& answer : answers_[learner - learners.begin()]) {
    const bool passed = point.has_threshold() ? answer.score >= point.threshold() : answer.passed;
    (answer.good ? overkills : escapes).Add(passed != answer.good, 1);
  }
  return {escapes.rate(), overkills.rate()};
}

double TrueRates::LeastOverkill(double escape) const {
  double least = 1;
  for (size_t learner = 0; learner < answers_.size(); ++learner) {
    std::vector<float> scores;
    for (const Answer& answer : answers_[learner]) {
      if (!answer.good) scores.push_back(answer.score);
    }
    std::ranges::sort(scores, std::greater());
    v1::OperatingPoint point;
    point.set_learner(std::string(LearnersFor({})[learner].name));
    point.set_threshold(std::nextafter(scores[static_cast<size_t>(escape * scores.size())], 2.0F));
    least = std::min(least, At(point).overkill);
  }
  return least;
}

}  // namespace forewarn
