#include "server/model/promise.h"

namespace forewarn {
namespace {

v1::Bounded BoundsToday(const v1::MistakeRate& rate) {
  v1::Bounded bounded;
  bounded.set_predicted(rate.rate());
  bounded.set_lower(rate.lower());
  bounded.set_upper(rate.upper());
  return bounded;
}

}  // namespace

v1::Promise PromiseOf(const v1::Checkpoint& checkpoint, const v1::Settings& settings) {
  const v1::Recommendation& recommendation = checkpoint.recommendation();
  v1::Promise promise;
  promise.set_sample_count(checkpoint.sample_count());
  promise.set_verdict(checkpoint.verdict());
  *promise.mutable_settings() = settings;
  promise.set_learner(recommendation.learner());
  if (recommendation.has_threshold()) promise.set_threshold(recommendation.threshold());
  for (const v1::LearnerForecast& learner : checkpoint.learners()) {
    if (learner.learner() == promise.learner())
      promise.set_prior_correction(learner.prior_correction());
  }
  *promise.mutable_error() = recommendation.current_error();
  if (checkpoint.diagnosis().has_operating_point()) {
    *promise.mutable_escape() = BoundsToday(checkpoint.diagnosis().operating_point().escape());
    *promise.mutable_overkill() = BoundsToday(checkpoint.diagnosis().operating_point().overkill());
  }
  return promise;
}

}  // namespace forewarn
