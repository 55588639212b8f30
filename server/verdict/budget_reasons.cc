#include "server/verdict/budget_reasons.h"

namespace forewarn {

void AddBudget(const v1::Checkpoint& checkpoint, int planned_samples, Reasons& reasons) {
  const v1::Budget& budget = checkpoint.diagnosis().budget();
  const int at_hand = checkpoint.sample_count();
  const bool within_plan =
      budget.has_likely_samples() && budget.likely_samples() <= planned_samples;
  // The two forecasts differ in method, and the verdict must not be contradicted.
  if (checkpoint.verdict() == v1::VERDICT_ON_TRACK && !within_plan) {
    AddReason(reasons, v1::REASON_KEEP_GOING);
    return;
  }
  if (!budget.has_likely_samples()) {
    AddReason(reasons, v1::REASON_LIMITS_UNLIKELY).set_count(planned_samples - at_hand);
  } else {
    v1::CodedReason& reason = AddReason(reasons, v1::REASON_SAMPLES_TO_PROVE);
    reason.set_total(budget.likely_samples());
    reason.set_least(budget.least_samples());
    if (budget.has_most_samples()) reason.set_most(budget.most_samples());
    reason.set_count(planned_samples);
    if (checkpoint.picked_count() > 0) reason.set_rate(1.0 * checkpoint.picked_count() / at_hand);
    // Drawing defects is extra work, which pays only where they are rare.
    if (budget.has_fair_defects() &&
        4 * budget.fair_defects() <= budget.likely_samples() - at_hand) {
      AddReason(reasons, v1::REASON_FAIR_DEFECTS_TO_PROVE).set_count(budget.fair_defects());
    }
  }
  AddProvableLimits(budget, reasons);
}

void AddProvableLimits(const v1::Budget& budget, Reasons& reasons) {
  if (!budget.has_provable_escape() && !budget.has_provable_overkill()) return;
  v1::CodedReason& reason = AddReason(reasons, v1::REASON_RELAX_A_LIMIT);
  if (budget.has_provable_escape()) reason.set_rate(budget.provable_escape());
  if (budget.has_provable_overkill()) reason.set_other_rate(budget.provable_overkill());
}

}  // namespace forewarn
