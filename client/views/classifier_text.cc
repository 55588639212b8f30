#include "client/views/classifier_text.h"

#include <fmt/core.h>

#include <cmath>

#include "client/views/wording.h"
#include "common/number_format.h"
#include "proto/rules.h"
#include "proto/settings.h"

namespace forewarn::views {
namespace {

Cell OutcomeCell(v1::Outcome outcome) {
  if (outcome == v1::OUTCOME_CONFIRMED) return {"confirmed", Tone::kGood};
  if (outcome == v1::OUTCOME_BROKEN) return {"broken", Tone::kBad};
  return {outcome == v1::OUTCOME_UNDECIDED ? "undecided" : ""};
}

std::string OutcomeSentence(v1::Outcome outcome) {
  if (outcome == v1::OUTCOME_CONFIRMED) return "CONFIRMED: every upper bound is within its limit.";
  if (outcome == v1::OUTCOME_BROKEN) {
    return "BROKEN: a lower bound exceeds its limit. Do not rely on this classifier for such "
           "parts.";
  }
  return "UNDECIDED: no limit is broken, but these parts are too few to confirm them all.";
}

}  // namespace

std::string DescribePromise(const v1::Promise& promise) {
  std::string text = fmt::format("The classifier is {}, trained on the checkpoint of {}.",
                                 promise.learner(), Counted(promise.sample_count(), "sample"));
  if (promise.has_threshold()) {
    text += fmt::format(" A part passes if its score for {} is at least {:.6g}.",
                        Quoted(promise.settings().good_label()), promise.threshold());
  }
  if (promise.verdict() == v1::VERDICT_TOO_EARLY)
    return text + " It is too early to say how well it will do.";
  text += fmt::format(" Expect an error of {}", WithBounds(promise.error()));
  if (promise.has_escape()) {
    text += fmt::format(", escapes of {} and overkill of {}", WithBounds(promise.escape()),
                        WithBounds(promise.overkill()));
  }
  if (promise.learner() != promise.recommended_learner()) {
    return text + fmt::format(". These bounds are its own; the verdict speaks of {}.",
                              promise.recommended_learner());
  }
  const bool unmet = HasGoal(promise.settings()) && promise.verdict() != v1::VERDICT_TARGET_MET;
  return text +
         (unmet ? ". The verdict is not TARGET_MET, so it may miss the station's limits." : ".");
}

std::string ValidationText(const v1::ValidateResponse& validation, const Terminal& terminal) {
  Listing listing = {
      {"", "Mistakes", "Parts", "Rate", "At least", "At most", "Limit", ""}, "lrrrrrrl", {}};
  const auto add = [&listing](const char* name, const v1::ValidatedRate& rate) {
    listing.rows.push_back({{name},
                            fmt::format("{:.6g}", std::round(10 * rate.count()) / 10),
                            Count(rate.part_count()),
                            FixedPercent(rate.rate()),
                            FixedPercent(rate.lower()),
                            FixedPercent(rate.upper()),
                            {rate.has_limit() ? FixedPercent(rate.limit()) : ""},
                            OutcomeCell(rate.outcome())});
  };
  add("Error", validation.error());
  if (validation.has_escape()) {
    add("Escapes", validation.escape());
    add("Overkill", validation.overkill());
  }
  std::string text = terminal.Paragraph(DescribePromise(validation.promise())) + '\n' +
                     terminal.Table(listing) + '\n';
  if (validation.seen_count() > 0) {
    text += terminal.Paragraph(fmt::format("Left out {} that the station has seen.",
                                           Counted(validation.seen_count(), "row")));
  }
  return text + terminal.Paragraph(OutcomeSentence(validation.outcome()));
}

}  // namespace forewarn::views
