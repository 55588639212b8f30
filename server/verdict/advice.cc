#include "server/verdict/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "common/number_format.h"
#include "server/verdict/diagnosis.h"
#include "server/verdict/findings.h"
#include "server/verdict/operating_point.h"

namespace forewarn {
namespace {

// With less than this share outside the commonest label, defects are rare.
constexpr double kRareShare = 0.15;

// Chooses what to tell the operator first: the cause that they can do most about.
class Adviser {
 public:
  Adviser(const v1::Measurement& measurement, const v1::Settings& settings,
          const v1::Checkpoint& checkpoint, int planned_samples)
      : measurement_(measurement),
        settings_(settings),
        checkpoint_(checkpoint),
        diagnosis_(checkpoint.diagnosis()),
        samples_left_(planned_samples - measurement.sample_count()) {}

  std::string Reason() const {
    if (checkpoint_.verdict() == v1::VERDICT_TOO_EARLY) return TooEarly();
    switch (diagnosis_.doubt()) {
      case v1::DOUBT_GOOD_LABEL_UNSEEN:
        return fmt::format("No sample is labelled {}; check --good-label.", settings_.good_label());
      case v1::DOUBT_LABEL_BLOCKS:
        return "The labels arrive in blocks, so these samples say little about the next; label "
               "parts in the order that the line makes them, or send a file grouped by label to a "
               "new station with --shuffle.";
      case v1::DOUBT_DRIFT:
        return DescribeDrift(diagnosis_.drift());
      default:
        break;
    }
    switch (checkpoint_.verdict()) {
      case v1::VERDICT_TARGET_MET:
        return fmt::format("These labels are enough; train {} on them.", LearnerForNow());
      case v1::VERDICT_STOP:
        return Stop();
      default:
        return Unfinished();
    }
  }

 private:
  // The checkpoint's best learner may only get ahead by the end of the plan.
  const std::string& LearnerForNow() const {
    if (HasRateLimits(settings_)) return diagnosis_.operating_point().learner();
    return std::ranges::min_element(checkpoint_.learners(), {}, &v1::LearnerForecast::error)
        ->learner();
  }

  bool DefectsAreRare() const { return checkpoint_.guess_error() < kRareShare; }

  bool NothingIsLearned() const {
    return diagnosis_.doubt() == v1::DOUBT_NO_BETTER_THAN_GUESS &&
           !LeadsGuess(measurement_.evidence());
  }

  std::string TooEarly() const {
    if (2 * measurement_.part_count() <= measurement_.sample_count()) {
      return fmt::format(
          "Repeated shots and copies count once, which leaves {} of {} samples; label more "
          "different parts, defective ones above all.",
          measurement_.part_count(), measurement_.sample_count());
    }
    return "Collect more defects: further samples of the commonest label add little.";
  }

  std::string Stop() const {
    if (NothingIsLearned()) {
      return DefectsAreRare() ? "The features do not reveal the defects: no learner beats the "
                                "guess. Add features that show them."
                              : "The labels look random: no learner beats the guess. Check the "
                                "labelling standard, and that labels and features belong together.";
    }
    if (OperatorsExplainGap()) return "Labelling is the main cause.";
    if (diagnosis_.limit_status() == v1::LIMIT_STATUS_OUT_OF_REACH) {
      return "No learner will meet all the limits at any threshold; add features that show the "
             "defects, or relax a limit.";
    }
    if (checkpoint_.samples_needed().likely() > samples_left_) return PlanTooSmall();
    return Inseparable() +
           "; more labels will not fix that. Add features that do, or check the "
           "labels with `forewarn suspects`.";
  }

  // ON_TRACK, KEEP_LABELLING, and NEEDS_REVIEW for a used-up plan or for not beating the guess.
  std::string Unfinished() const {
    const bool review = checkpoint_.verdict() == v1::VERDICT_NEEDS_REVIEW;
    const bool doubted = diagnosis_.doubt() == v1::DOUBT_NO_BETTER_THAN_GUESS;
    if (doubted && (review || NothingIsLearned())) {
      return fmt::format("The best learner does not clearly beat the guess{}; {}.",
                         samples_left_ > 0 ? " yet" : "",
                         DefectsAreRare() ? "collect more defects, or add features that show them"
                         : samples_left_ <= 0 ? "check the labels and the features"
                                              : "more labels will show whether it can");
    }
    return (review ? "The plan is used up undecided. " : "") + NextLabels();
  }

  std::string NextLabels() const {
    if (!settings_.has_target_error() && !HasRateLimits(settings_)) {
      return "No target is set; set --target-error to learn whether that error is good enough.";
    }
    std::string proof = DescribeProof(diagnosis_.operating_point(), settings_);
    if (!proof.empty()) return proof;
    const v1::SamplesNeeded& needed = checkpoint_.samples_needed();
    if (needed.likely() > samples_left_) return PlanTooSmall();
    if (needed.likely() > 0) {
      return fmt::format("More labels will help: about {} more should reach the target.",
                         Roughly(needed.likely()));
    }
    if (needed.at_most() > 0 && needed.at_most() <= samples_left_) {
      return fmt::format("More labels will help: about {} more should prove the target met.",
                         Roughly(needed.at_most()));
    }
    if (checkpoint_.verdict() == v1::VERDICT_ON_TRACK) return "More labels will help; keep going.";
    const char* step =
        samples_left_ > 0 ? "more labels will settle it" : "raise --planned-samples to settle it";
    if (settings_.has_target_error() && !needed.has_likely()) {
      return fmt::format("{} well enough so far, and the target looks unlikely; {}.", Inseparable(),
                         step);
    }
    return fmt::format("The bounds are still too wide to decide; {}.", step);
  }

  std::string PlanTooSmall() const {
    return fmt::format(
        "More labels will help, but the target takes about {} more, beyond the plan; raise "
        "--planned-samples if that is worth it.",
        Roughly(checkpoint_.samples_needed().likely()));
  }

  std::string Inseparable() const {
    if (!diagnosis_.has_confusion()) return "The features do not separate the labels";
    return fmt::format("The features do not separate {} from {}", diagnosis_.confusion().label(),
                       diagnosis_.confusion().other_label());
  }

  // Whether the surplus disagreements of operators who stand out are half of the way to the target.
  bool OperatorsExplainGap() const {
    double surplus = 0;
    for (const v1::OperatorSummary& person : diagnosis_.review().operators()) {
      if (!person.stands_out()) continue;
      surplus += person.part_count() * (person.disagreement() - person.expected_disagreement());
    }
    const double gap = checkpoint_.best_error().predicted() - settings_.target_error();
    return surplus > 0 && gap > 0 && 2 * surplus >= gap * measurement_.part_count();
  }

  const v1::Measurement& measurement_;
  const v1::Settings& settings_;
  const v1::Checkpoint& checkpoint_;
  const v1::Diagnosis& diagnosis_;
  int samples_left_;
};

}  // namespace

std::string Advise(const v1::Measurement& measurement, const v1::Settings& settings,
                   const v1::Checkpoint& checkpoint, int planned_samples) {
  const v1::Diagnosis& diagnosis = checkpoint.diagnosis();
  const bool judged = checkpoint.verdict() != v1::VERDICT_TOO_EARLY;
  std::vector<std::string> sentences = {
      judged ? DescribeRates(diagnosis.operating_point(), settings) : "",
      Adviser(measurement, settings, checkpoint, planned_samples).Reason(),
      DescribeOperators(diagnosis.review()), DescribeGiveaway(diagnosis.giveaway_feature()),
      diagnosis.guess_meets_target() && !HasRateLimits(settings) && measurement.classes_size() > 1
          ? DescribeEmptyTarget(measurement, settings)
          : ""};
  std::erase(sentences, "");
  std::string line = absl::StrJoin(sentences, " ");
  // Labels and names are users' text, and the advice must stay one line.
  std::ranges::replace_if(line, absl::ascii_iscntrl, ' ');
  return line;
}

}  // namespace forewarn
