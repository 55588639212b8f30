#include "proto/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/number_format.h"
#include "proto/enums.h"

namespace forewarn {
namespace {

std::string ErrorText(const char* name, const v1::CodedReason& reason) {
  return fmt::format("{} {}, {}.", name,
                     PercentRange(reason.rate(), reason.lower(), reason.upper()),
                     reason.has_goal() ? "target " + ExactPercent(reason.goal())
                                       : "guessing gives " + Percent(reason.other_rate()));
}

std::string MistakeText(const char* name, const v1::CodedReason& reason) {
  return fmt::format("{} {} with {} (at most {}, {}).", name, Percent(reason.rate()),
                     reason.learner(), Percent(reason.upper()),
                     reason.has_goal() ? "limit " + ExactPercent(reason.goal())
                                       : "must stay under " + Percent(reason.other_rate()));
}

std::string DriftText(const v1::CodedReason& reason) {
  return fmt::format(
      "Error is now {}, against {} before {} ({} ago){}; {}.", Percent(reason.rate()),
      Percent(reason.other_rate()), reason.sample_id(), Counted(reason.count(), "sample"),
      reason.has_lot() ? ", mostly in lot " + reason.lot() : "",
      reason.features().empty()
          ? "no feature moved, so check the labelling standard"
          : fmt::format("{} moved, so check the line", absl::StrJoin(reason.features(), ", ")));
}

std::string NoLeadText(const v1::CodedReason& reason, const char* step) {
  return fmt::format("The best learner does not clearly beat the guess{}; {}.",
                     reason.count() > 0 ? " yet" : "", step);
}

std::string InseparableText(const v1::CodedReason& reason) {
  if (!reason.has_label()) return "The features do not separate the labels";
  return fmt::format("The features do not separate {} from {}", reason.label(),
                     reason.other_label());
}

std::string LeftOutText(const v1::CodedReason& reason) {
  const int unnamed = reason.total() - reason.features_size();
  return fmt::format(
      "Before you stop, check what was left out as serial numbers or remarks: {} {}{}.",
      reason.total() == 1 ? "column" : "columns", absl::StrJoin(reason.features(), ", "),
      unnamed > 0 ? fmt::format(" and {} more", Count(unnamed)) : "");
}

std::string EnoughText(const v1::CodedReason& reason) {
  return fmt::format("These labels are enough; train {} on them{}.", reason.learner(),
                     reason.has_threshold()
                         ? fmt::format(", and pass parts that it scores at least {:.6g} for {}",
                                       reason.threshold(), reason.label())
                         : "");
}

const char* HowToSettle(const v1::CodedReason& reason) {
  return reason.count() > 0 ? "more labels will settle it" : "a larger plan would settle it";
}

std::string BudgetText(const v1::CodedReason& reason) {
  std::string range;
  if (!reason.has_most()) {
    range = fmt::format(" (from {}, and perhaps never)", Roughly(reason.least()));
  } else if (Roughly(reason.least()) != Roughly(reason.most())) {
    range = fmt::format(" ({} to {})", Roughly(reason.least()), Roughly(reason.most()));
  }
  return fmt::format(
      "By the rates seen so far, proving the limits takes about {} labels in all{}{}{}.",
      Roughly(reason.total()), range, reason.has_rate() ? " if no more are picked" : "",
      reason.total() > reason.count() ? ", but the plan is " + Count(reason.count()) : "");
}

std::string RelaxText(const v1::CodedReason& reason) {
  std::vector<std::string> choices;
  if (reason.has_rate()) choices.push_back("escapes to " + ExactPercent(reason.rate()));
  if (reason.has_other_rate())
    choices.push_back("overkill to " + ExactPercent(reason.other_rate()));
  return fmt::format("The plan should be enough if you relax {}.", absl::StrJoin(choices, ", or "));
}

std::string GuessText(const v1::CodedReason& reason) {
  const bool passes = !reason.has_other_label() || reason.other_label() == reason.label();
  return fmt::format(
      "{} everything as {} would meet this target; set limits on escapes and overkill.",
      passes ? "Passing" : "Rejecting", reason.label());
}

std::string LeakText(const v1::CodedReason& reason) {
  const bool one = reason.features_size() == 1;
  return fmt::format(
      "{} {} {} {}. Ignore {} if {} only known after inspection, or else confirm {}.",
      one ? "Column" : "Columns", Abridged({reason.features().begin(), reason.features().end()}),
      one ? "gives" : "give",
      reason.has_label() ? fmt::format("away whether the label is {}", reason.label())
                         : "the label away",
      one ? "it" : "them", one ? "it is" : "they are", one ? "it" : "them");
}

std::string UpdatingText(const v1::CodedReason& reason) {
  if (reason.count() >= reason.total()) {
    return fmt::format("Being updated: this verdict is from {} samples, before a change.",
                       Count(reason.count()));
  }
  return fmt::format("Being updated: this verdict is from {} of {} samples.", Count(reason.count()),
                     Count(reason.total()));
}

template <typename... Args>
Sentence Advice(fmt::format_string<Args...> format, Args&&... args) {
  return {SentenceKind::kAdvice, fmt::format(format, std::forward<Args>(args)...)};
}

Sentence Compose(const v1::CodedReason& reason) {
  using enum SentenceKind;
  switch (reason.code()) {
    case v1::REASON_FINAL_ERROR:
      return {kFigures, ErrorText("Best reachable error", reason)};
    case v1::REASON_CURRENT_ERROR:
      return {kFigures, ErrorText("Best error now", reason)};
    case v1::REASON_ESCAPES:
      return {kMistakes, MistakeText("Escapes", reason)};
    case v1::REASON_OVERKILL:
      return {kMistakes, MistakeText("Overkill", reason)};

    case v1::REASON_TOO_FEW_SAMPLES:
      return Advice("{} of the {} samples that the first checkpoint needs. Keep labelling.",
                    reason.count(), reason.total());
    case v1::REASON_FIRST_CHECKPOINT_UNDER_WAY:
      return Advice("The first checkpoint is under way.");
    case v1::REASON_FRESH_START:
      return Advice("The checkpoints start afresh.");
    case v1::REASON_TOO_FEW_DEFECTS:
      return Advice("A verdict needs {} outside the commonest label.",
                    Counted(reason.count(), "more part"));
    case v1::REASON_COLLECT_DEFECTS:
      return Advice("Collect more defects: further samples of the commonest label add little.");
    case v1::REASON_MOSTLY_PICKED:
      return Advice(
          "Picked samples only train, which leaves {} of {} to test on; label more parts as the "
          "line makes them.",
          Count(reason.count()), Count(reason.total()));
    case v1::REASON_MOSTLY_COPIES:
      if (reason.has_lot()) {
        return Advice(
            "The label hardly changes within a lot, so each lot counts once, which leaves {} of {} "
            "samples; label parts from more lots.",
            Count(reason.count()), Count(reason.total()));
      }
      return Advice(
          "Repeated shots and copies count once, which leaves {} of {} samples; label more "
          "different parts, defective ones above all.",
          Count(reason.count()), Count(reason.total()));

    case v1::REASON_GOOD_LABEL_UNSEEN:
      return Advice("No sample is labelled {}; check the good label's spelling.", reason.label());
    case v1::REASON_LABEL_BLOCKS:
      return Advice(
          "The labels arrive in blocks, so these samples say little about the next; label parts "
          "in the order that the line makes them.");
    case v1::REASON_DRIFT:
      return {kAdvice, DriftText(reason)};
    case v1::REASON_EARLIER_SAMPLES_DIFFER:
      return {kAdvice, DriftText(reason) + " The earlier samples may be holding it back."};
    case v1::REASON_FAILS_ON_LATER_SAMPLES:
      return Advice(
          "Error is {} on samples that came after the training ones, and only {} on those mixed "
          "in with them, so what is learnt does not last. Label fewer parts from more lots, or "
          "add features that do not move with the lot.",
          Percent(reason.rate()), Percent(reason.other_rate()));
    case v1::REASON_CANNOT_FORECAST:
      return Advice(
          "Error moves between {} and {} from one period to the next, so this line cannot be "
          "forecast closely enough; find what changes between them.",
          Percent(reason.lower()), Percent(reason.upper()));
    case v1::REASON_NO_LEAD_OVER_GUESS:
      return {kAdvice,
              NoLeadText(reason, reason.count() > 0 ? "more labels will show whether it can"
                                                    : "check the labels and the features")};
    case v1::REASON_NO_LEAD_ON_RARE_DEFECTS:
      return {kAdvice, NoLeadText(reason, "collect more defects, or add features that show them")};

    case v1::REASON_LEAK:
      return {kAdvice, LeakText(reason)};
    case v1::REASON_JITTERED_COPIES:
      return Advice(
          "The {} samples labelled {} look like slightly changed copies of about {}, "
          "which flatters every figure. Use only the originals, or give copies the same part ID.",
          Count(reason.total()), reason.label(), Counted(reason.count(), "distinct part"));
    case v1::REASON_INTERPOLATED_COPIES:
      return Advice(
          "About {} of the {} samples labelled {} are no distinct parts but lie on straight lines "
          "between others, as after oversampling, which flatters every figure. Use only the "
          "originals.",
          Roughly(reason.count()), Count(reason.total()), reason.label());
    case v1::REASON_RESTS_ON_CORRECTIONS:
      return Advice(
          "That rests on {} that sided with the learners, {}. Label more parts as they come, or "
          "validate the classifier on fresh ones.",
          Counted(reason.count(), "correction"),
          reason.total() == 0 ? "and no fresh sample has tested it"
                              : fmt::format("and is not yet borne out by the {} since",
                                            Counted(reason.total(), "fresh sample")));

    case v1::REASON_RANDOM_LABELS:
      return Advice(
          "The labels look random: no learner beats the guess. Check the labelling standard, and "
          "that labels and features belong together.");
    case v1::REASON_DEFECTS_NOT_VISIBLE:
      return Advice(
          "The features do not reveal the defects: no learner beats the guess. Add features that "
          "show them.");
    case v1::REASON_LABELLING_IS_THE_CAUSE:
      return Advice("Labelling is the main cause.");
    case v1::REASON_LIMITS_OUT_OF_REACH:
      return Advice(
          "No learner will meet all the limits at any threshold; add features that show the "
          "defects, or relax a limit.");
    case v1::REASON_INSEPARABLE:
      return Advice("{}; more labels will not fix that. Add features that do, or check the labels.",
                    InseparableText(reason));

    case v1::REASON_ENOUGH_LABELS:
      return {kAdvice, EnoughText(reason)};
    case v1::REASON_WILL_BE_OVERTAKEN:
      return Advice("By the end of the plan {} should overtake it, with {} against {}.",
                    reason.learner(), FixedPercent(reason.rate()),
                    FixedPercent(reason.other_rate()));
    case v1::REASON_PLAN_USED_UP:
      return Advice("The plan is used up undecided.");
    case v1::REASON_NO_GOAL:
      return Advice("No target is set; set one to learn whether that error is good enough.");
    case v1::REASON_SAMPLES_TO_PROVE:
      return {kAdvice, BudgetText(reason)};
    case v1::REASON_FAIR_DEFECTS_TO_PROVE:
      return Advice("About {} more defects would do instead, if drawn at random from all defects.",
                    Roughly(reason.count()));
    case v1::REASON_LIMITS_UNLIKELY:
      return Advice("The rates seen so far miss the limits, and seem to fall too slowly; {}.",
                    HowToSettle(reason));
    case v1::REASON_RELAX_A_LIMIT:
      return {kAdvice, RelaxText(reason)};
    case v1::REASON_LABELS_SAVED:
      return Advice("Stopping now saves {}.", Counted(reason.count(), "label"));
    case v1::REASON_PLAN_TOO_SMALL:
      return Advice(
          "More labels will help, but the target takes about {} more, beyond the plan; raise the "
          "plan if that is worth it.",
          Roughly(reason.count()));
    case v1::REASON_MORE_TO_REACH:
      return Advice("More labels will help: about {} more should reach the target.",
                    Roughly(reason.count()));
    case v1::REASON_MORE_TO_PROVE:
      return Advice("More labels will help: about {} more should prove the target met.",
                    Roughly(reason.count()));
    case v1::REASON_KEEP_GOING:
      return Advice("More labels will help; keep going.");
    case v1::REASON_TARGET_UNLIKELY:
      return Advice("{} well enough so far, and the target looks unlikely; {}.",
                    InseparableText(reason), HowToSettle(reason));
    case v1::REASON_UNDECIDED:
      return Advice("The bounds are still too wide to decide; {}.", HowToSettle(reason));

    case v1::REASON_OPERATOR_STANDS_OUT:
      return Advice(
          "Operator {} disagrees with the consensus on {} of parts, the others on {}; review "
          "those labels.",
          reason.operator_(), Percent(reason.rate()), Percent(reason.other_rate()));
    case v1::REASON_OPERATOR_PASSES_DEFECTS:
      return Advice(
          "Operator {} passes as {} {} of {} parts that the consensus rejects ({}, the others {}); "
          "review those labels.",
          reason.operator_(), reason.label(), Count(reason.count()), Count(reason.total()),
          Percent(reason.rate()), Percent(reason.other_rate()));
    case v1::REASON_LEAKING_FEATURE:
      return Advice(
          "Column {} alone gives the label away; leave it out if it is only known after "
          "inspection.",
          absl::StrJoin(reason.features(), ", "));
    case v1::REASON_COLUMNS_LEFT_OUT:
      return {kAdvice, LeftOutText(reason)};
    case v1::REASON_GUESS_MEETS_TARGET:
      return {kAdvice, GuessText(reason)};

    case v1::REASON_BEYOND_HORIZON:
      return {kNote,
              fmt::format("The plan is beyond the calibrated {} samples, so the bounds are wider.",
                          Count(reason.count()))};
    case v1::REASON_UNFAMILIAR:
      return {kNote, "This station is unlike any calibrated data set, so the bounds are wider."};

    case v1::REASON_UNSTEADY:
      return {kNote, fmt::format("The line changes over time, so the bounds are wider and heed the "
                                 "error on later samples: {}, against {} in cross-validation.",
                                 Percent(reason.rate()), Percent(reason.other_rate()))};
    case v1::REASON_EXTENDED:
      return {kNote, fmt::format("The figures are from the first {} samples; the {} since were "
                                 "tested, and erred as expected.",
                                 Count(reason.count()), Count(reason.total() - reason.count()))};
    case v1::REASON_SUBSAMPLED:
      return {kNote, fmt::format("The figures and their bounds are from {} samples, drawn evenly "
                                 "from all {}.",
                                 Count(reason.count()), Count(reason.total()))};
    case v1::REASON_COPIES_COUNT_ONCE:
      return {kNote,
              fmt::format("Repeated shots and copies are one part, so the {} samples count as {}.",
                          Count(reason.total()), Counted(reason.count(), "distinct part"))};
    case v1::REASON_LABELLED_BY_LOT:
      return {kNote,
              fmt::format("The label hardly changes within a lot, so the learners are tested "
                          "across lots, and the {} samples count as {}.",
                          Count(reason.total()), Counted(reason.count(), "distinct part"))};
    case v1::REASON_PICKED:
      return {kNote, fmt::format("{} of the {} samples were picked, so they train the learners "
                                 "and the error is measured on the others.",
                                 Count(reason.count()), Count(reason.total()))};
    case v1::REASON_BEING_UPDATED:
      return {kStaleness, UpdatingText(reason)};
    case v1::REASON_CHECKPOINT_OVERDUE:
      return {kStaleness, "A newer checkpoint is overdue."};
    case v1::REASON_CHECKPOINT_FAILED:
      return {kStaleness, fmt::format("A checkpoint failed: {}.", reason.detail())};

    case v1::REASON_UNSPECIFIED:
    case FOREWARN_PLACEHOLDERS(v1::Reason):
      break;
  }
  return {};
}

}  // namespace

Sentence Describe(const v1::CodedReason& reason) {
  Sentence sentence = Compose(reason);
  std::ranges::replace_if(sentence.text, absl::ascii_iscntrl, ' ');
  return sentence;
}

v1::CodedReason& AddReason(Reasons& reasons, v1::Reason code) {
  v1::CodedReason& reason = *reasons.Add();
  reason.set_code(code);
  return reason;
}

std::string Abridged(std::vector<std::string> items) {
  constexpr size_t kListed = 10;
  if (const size_t count = items.size(); count > kListed + 1) {
    items.resize(kListed);
    items.push_back(fmt::format("and {} more", Count(count - kListed)));
  }
  return absl::StrJoin(items, ", ");
}

std::string VerdictWord(v1::Verdict verdict) {
  if (verdict == v1::VERDICT_UNSPECIFIED || !v1::Verdict_IsValid(verdict)) return "UNKNOWN";
  return std::string(absl::StripPrefix(v1::Verdict_Name(verdict), "VERDICT_"));
}

std::string Headed(const std::string& word, std::string text) {
  if (!text.empty()) text[0] = absl::ascii_tolower(text[0]);
  return word + ": " + text;
}

std::string VerdictMessage(v1::Verdict verdict, const Reasons& reasons) {
  std::vector<std::string> texts;
  for (const v1::CodedReason& reason : reasons) {
    Sentence sentence = Describe(reason);
    if (sentence.kind != SentenceKind::kNote) texts.push_back(std::move(sentence.text));
  }
  return Headed(VerdictWord(verdict), absl::StrJoin(texts, " "));
}

std::string ComparisonMessage(const v1::Comparison& comparison) {
  const bool first_wins = comparison.better_learner() == comparison.learners(0).learner();
  const v1::LearnerForecast& better = comparison.learners(first_wins ? 0 : 1);
  const v1::LearnerForecast& worse = comparison.learners(first_wins ? 1 : 0);
  const bool close = worse.final_error().predicted() - better.final_error().predicted() < 0.01;
  std::string message = fmt::format("{} should end up {} {}: final error {} against {}.",
                                    better.learner(), close ? "within a point of" : "better than",
                                    worse.learner(), Percent(better.final_error().predicted()),
                                    Percent(worse.final_error().predicted()));
  if (comparison.nearest_data_sets().empty()) return message;
  return fmt::format("{} The nearest curves ({}) favour {}.", message,
                     absl::StrJoin(comparison.nearest_data_sets(), ", "),
                     comparison.adapted_curves_choice());
}

}  // namespace forewarn
