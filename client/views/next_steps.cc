#include "client/views/next_steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "client/views/wording.h"
#include "common/number_format.h"
#include "common/shell_word.h"
#include "proto/enums.h"
#include "proto/settings.h"

namespace forewarn::views {
namespace {

// A name with a comma needs the option to itself.
std::string FeatureOptions(const std::string& option, const v1::CodedReason& reason) {
  const auto has_comma = [](const std::string& name) { return name.find(',') != name.npos; };
  if (std::ranges::none_of(reason.features(), has_comma)) {
    return option + "=" + ShellWord(fmt::to_string(fmt::join(reason.features(), ",")));
  }
  std::vector<std::string> words;
  for (const std::string& name : reason.features()) words.push_back(option + "=" + ShellWord(name));
  return fmt::to_string(fmt::join(words, " "));
}

class StepChooser {
 public:
  StepChooser(const v1::Station& station, const LineOfSample& line_of)
      : station_(station), line_of_(line_of) {}

  std::optional<NextStep> For(const v1::CodedReason& reason) const {
    switch (reason.code()) {
      case v1::REASON_GOOD_LABEL_UNSEEN:
        return Set("To name another good label", "--good-label LABEL");
      case v1::REASON_NO_GOAL:
        return Set("To set a target", "--target-error RATE");
      case v1::REASON_PLAN_USED_UP:
      case v1::REASON_PLAN_TOO_SMALL:
        return Set("To raise the plan", "--planned-samples N");
      case v1::REASON_SAMPLES_TO_PROVE:
        if (reason.total() <= reason.count()) break;
        return Set("To raise the plan", fmt::format("--planned-samples {}", reason.total()));
      case v1::REASON_ENOUGH_LABELS:
        if (line_of_) return NextStep{"To train and save it, add", "--model model.onnx"};
        return NextStep{"To train and save it, run", Command("model -o model.onnx", {})};
      case v1::REASON_RELAX_A_LIMIT:
        return Set("To relax a limit", reason.has_other_rate()
                                           ? "--max-overkill " + ExactPercent(reason.other_rate())
                                           : "--max-escape " + ExactPercent(reason.rate()));
      case v1::REASON_COLLECT_DEFECTS:
      case v1::REASON_NO_LEAD_ON_RARE_DEFECTS:
      case v1::REASON_FAIR_DEFECTS_TO_PROVE:
        return SendDefects();
      case v1::REASON_GUESS_MEETS_TARGET:
        return Set("To set limits",
                   fmt::format("{}--max-escape RATE --max-overkill RATE",
                               reason.has_other_label() ? "" : "--good-label LABEL "));
      case v1::REASON_LABEL_BLOCKS:
        // Times show whether the order is the line's, so the file's reader has already said it.
        if (std::ranges::count(station_.column_mapping().columns(), v1::COLUMN_ROLE_TIME,
                               &v1::MappedColumn::role) > 0) {
          break;
        }
        return ReadAgain("If the file is merely grouped by label", "--shuffle");
      case v1::REASON_LEAK:
      case v1::REASON_LEAKING_FEATURE:
        return Set(reason.features_size() == 1 ? "To leave the column out" : "To leave them out",
                   FeatureOptions("--ignore", reason));
      case v1::REASON_JITTERED_COPIES:
      case v1::REASON_INTERPOLATED_COPIES:
        return Set("If they really are different parts", "--distinct-parts");
      case v1::REASON_RESTS_ON_CORRECTIONS:
        return NextStep{"To test it on a file of fresh samples, run",
                        Command("validate", {"FILE"})};
      case v1::REASON_COLUMNS_LEFT_OUT:
        return NextStep{fmt::format("If it holds measurements, write them as plain numbers and {}",
                                    line_of_ ? "add" : "send the file again with"),
                        "--numeric=" + ShellWord(reason.features(0))};
      case v1::REASON_DRIFT:
      case v1::REASON_EARLIER_SAMPLES_DIFFER:
        return Restart(reason.sample_id());
      case v1::REASON_INSEPARABLE:
      case v1::REASON_OPERATOR_STANDS_OUT:
      case v1::REASON_OPERATOR_PASSES_DEFECTS:
        // A file's suspects are part of the same output.
        if (line_of_) break;
        return NextStep{"To list the doubtful labels, run", Command("suspects", {})};

      case v1::REASON_FINAL_ERROR:
      case v1::REASON_CURRENT_ERROR:
      case v1::REASON_ESCAPES:
      case v1::REASON_OVERKILL:
      case v1::REASON_TOO_FEW_SAMPLES:
      case v1::REASON_FIRST_CHECKPOINT_UNDER_WAY:
      case v1::REASON_FRESH_START:
      case v1::REASON_TOO_FEW_DEFECTS:
      case v1::REASON_MOSTLY_COPIES:
      case v1::REASON_NO_LEAD_OVER_GUESS:
      case v1::REASON_FAILS_ON_LATER_SAMPLES:
      case v1::REASON_CANNOT_FORECAST:
      case v1::REASON_RANDOM_LABELS:
      case v1::REASON_DEFECTS_NOT_VISIBLE:
      case v1::REASON_LABELLING_IS_THE_CAUSE:
      case v1::REASON_LIMITS_OUT_OF_REACH:
      case v1::REASON_WILL_BE_OVERTAKEN:
      case v1::REASON_LIMITS_UNLIKELY:
      case v1::REASON_LABELS_SAVED:
      case v1::REASON_MOSTLY_PICKED:
      case v1::REASON_PICKED:
      case v1::REASON_MORE_TO_REACH:
      case v1::REASON_MORE_TO_PROVE:
      case v1::REASON_KEEP_GOING:
      case v1::REASON_TARGET_UNLIKELY:
      case v1::REASON_UNDECIDED:
      case v1::REASON_BEYOND_HORIZON:
      case v1::REASON_UNFAMILIAR:
      case v1::REASON_UNSTEADY:
      case v1::REASON_EXTENDED:
      case v1::REASON_SUBSAMPLED:
      case v1::REASON_COPIES_COUNT_ONCE:
      case v1::REASON_LABELLED_BY_LOT:
      case v1::REASON_BEING_UPDATED:
      case v1::REASON_CHECKPOINT_OVERDUE:
      case v1::REASON_CHECKPOINT_FAILED:
      case v1::REASON_UNSPECIFIED:
      case FOREWARN_PLACEHOLDERS(v1::Reason):
        break;
    }
    return std::nullopt;
  }

  NextStep Confirm(const v1::CodedReason& leak) const {
    return Set("To confirm that this is known before inspection",
               FeatureOptions("--confirm", leak));
  }

 private:
  // The station's name and the further operands follow `words`. "--" keeps one that begins with a
  // hyphen from being taken for an option.
  std::string Command(std::string words, std::vector<std::string> operands) const {
    operands.insert(operands.begin(), station_.name());
    if (std::ranges::any_of(operands, [](const auto& text) { return text.starts_with('-'); })) {
      words += " --";
    }
    for (const std::string& operand : operands) words += " " + ShellWord(operand);
    return "forewarn " + words;
  }

  NextStep Set(const std::string& purpose, const std::string& options) const {
    if (line_of_) return {purpose + ", add", options};
    return {purpose + ", run", Command("set " + options, {})};
  }

  NextStep ReadAgain(const std::string& purpose, const std::string& options) const {
    return {purpose + (line_of_ ? ", add" : ", send the file to a new station with"), options};
  }

  // Only under limits do defects that were drawn count towards a verdict.
  std::optional<NextStep> SendDefects() const {
    if (line_of_) return std::nullopt;
    if (HasRateLimits(station_.settings())) {
      return NextStep{"To add a random draw of defects, run",
                      Command("send --fair-defects", {"FILE"})};
    }
    return NextStep{"To add defects that were chosen by hand, which train but do not test, run",
                    Command("send --picked", {"FILE"})};
  }

  NextStep Restart(const std::string& sample_id) const {
    const std::string purpose = "If the change is meant to stay, ";
    if (!line_of_) return {purpose + "run", Command("baseline", {sample_id})};
    return {
        fmt::format("{}analyze only the rows from line {} on", purpose, Count(line_of_(sample_id))),
        ""};
  }

  const v1::Station& station_;
  const LineOfSample& line_of_;
};

}  // namespace

std::vector<NextStep> NextSteps(const v1::Station& station, const LineOfSample& line_of) {
  std::vector<NextStep> steps;
  if (IsStalled(station)) return steps;
  const StepChooser chooser(station, line_of);
  for (const v1::CodedReason& reason : station.reasons()) {
    std::optional<NextStep> step = chooser.For(reason);
    if (step && std::ranges::count(steps, step->text, &NextStep::text) == 0) {
      steps.push_back(*std::move(step));
    }
    if (reason.code() == v1::REASON_LEAK) steps.push_back(chooser.Confirm(reason));
  }
  return steps;
}

}  // namespace forewarn::views
