#include "server/verdict/findings.h"

#include <algorithm>
#include <set>
#include <string>

#include "server/measure/measure.h"

namespace forewarn {
namespace {

// Nearly every large table has a few copies, which are not worth a note.
constexpr double kNotableShareOfParts = 0.9;

// A careless operator errs both ways. A lenient one has this share of the surplus in escapes.
constexpr double kOneSidedShare = 0.9;

// One reason for all leaks, so that one command settles them.
void AddLeaks(const v1::Diagnosis& diagnosis, Reasons& reasons) {
  v1::CodedReason& reason = AddReason(reasons, v1::REASON_LEAK);
  std::set<std::string> labels;
  std::set<std::string> named;
  for (const v1::Leak& leak : diagnosis.leaks()) {
    labels.insert(leak.label());
    for (const std::string& feature : leak.features()) {
      if (named.insert(feature).second) reason.add_features(feature);
    }
  }
  if (labels.size() == 1 && !labels.contains("")) reason.set_label(*labels.begin());
}

void AddAlteredCopies(const v1::AlteredCopies& copies, Reasons& reasons) {
  v1::CodedReason& reason = AddReason(
      reasons, copies.interpolated() ? v1::REASON_INTERPOLATED_COPIES : v1::REASON_JITTERED_COPIES);
  reason.set_label(copies.label());
  reason.set_total(copies.part_count());
  reason.set_count(copies.interpolated() ? copies.part_count() - copies.distinct_part_count()
                                         : copies.distinct_part_count());
}

}  // namespace

void AddFlattery(const v1::Measurement& measurement, const v1::Settings& settings,
                 const v1::Diagnosis& diagnosis, Reasons& reasons) {
  const v1::Evidence& evidence = measurement.evidence();
  if (!diagnosis.leaks().empty()) {
    AddLeaks(diagnosis, reasons);
  } else if (!diagnosis.giveaway_feature().empty()) {
    AddReason(reasons, v1::REASON_LEAKING_FEATURE).add_features(diagnosis.giveaway_feature());
  }
  if (evidence.has_altered_copies() && !settings.distinct_parts()) {
    AddAlteredCopies(evidence.altered_copies(), reasons);
  }
  if (diagnosis.doubt() == v1::DOUBT_CORRECTIONS) {
    v1::CodedReason& reason = AddReason(reasons, v1::REASON_RESTS_ON_CORRECTIONS);
    reason.set_count(evidence.corrections().corrected_count());
    reason.set_total(evidence.corrections().fresh_count());
  }
}

bool OperatorsExplainGap(const v1::Measurement& measurement, const v1::Settings& settings,
                         const v1::Checkpoint& checkpoint) {
  double surplus = 0;
  for (const v1::OperatorSummary& person : checkpoint.diagnosis().review().operators()) {
    if (!person.stands_out()) continue;
    surplus +=
        std::max(person.part_count() * (person.disagreement() - person.expected_disagreement()),
                 person.escape_count() - person.expected_escape_count());
  }
  const double gap = checkpoint.best_error().predicted() - settings.target_error();
  return surplus > 0 && gap > 0 && 2 * surplus >= gap * measurement.part_count();
}

void AddOperator(const v1::LabelReview& review, Reasons& reasons) {
  // Those who stand out are listed first.
  if (review.operators().empty() || !review.operators(0).stands_out()) return;
  const v1::OperatorSummary& person = review.operators(0);
  const double surplus =
      person.part_count() * (person.disagreement() - person.expected_disagreement());
  const double surplus_escapes = person.escape_count() - person.expected_escape_count();
  const bool lenient = person.passes_defects() && surplus_escapes >= kOneSidedShare * surplus;
  v1::CodedReason& reason = AddReason(
      reasons, lenient ? v1::REASON_OPERATOR_PASSES_DEFECTS : v1::REASON_OPERATOR_STANDS_OUT);
  reason.set_operator_(person.name());
  if (!lenient) {
    reason.set_rate(person.disagreement());
    reason.set_other_rate(person.expected_disagreement());
    return;
  }
  reason.set_label(review.passing_label());
  reason.set_count(person.escape_count());
  reason.set_total(person.defective_part_count());
  reason.set_rate(1.0 * person.escape_count() / person.defective_part_count());
  reason.set_other_rate(person.expected_escape_count() / person.defective_part_count());
}

void AddPartCount(const v1::Measurement& measurement, Reasons& reasons) {
  const int samples = MeasuredSize(measurement) - measurement.picked_count();
  if (measurement.part_count() > kNotableShareOfParts * samples) return;
  v1::CodedReason& reason =
      AddReason(reasons, measurement.evidence().labelled_by_lot() ? v1::REASON_LABELLED_BY_LOT
                                                                  : v1::REASON_COPIES_COUNT_ONCE);
  reason.set_count(measurement.part_count());
  reason.set_total(samples);
}

}  // namespace forewarn
