#include "proto/wording.h"

#include <gmock/gmock.h>

namespace forewarn {
namespace {

using testing::ContainsRegex;
using testing::Not;

TEST(WordingTest, EveryCodeHasAPlainSentenceOnOneLine) {
  for (int code = 1; code <= v1::Reason_MAX; ++code) {
    if (!v1::Reason_IsValid(code)) continue;
    v1::CodedReason reason;
    reason.set_code(static_cast<v1::Reason>(code));
    reason.set_label("two\nlines");
    reason.set_operator_("two\rlines");
    reason.add_features("two\nlines");
    const std::string text = Describe(reason).text;
    EXPECT_THAT(text, testing::EndsWith(".")) << code;
    EXPECT_THAT(text, Not(ContainsRegex("[\n\r`]|--|forewarn"))) << code;
  }
}

TEST(WordingTest, TheMessageKeepsATargetsDigitsAndLeavesOutNotes) {
  Reasons reasons;
  v1::CodedReason& error = AddReason(reasons, v1::REASON_FINAL_ERROR);
  error.set_rate(0.2);
  error.set_lower(0.17);
  error.set_upper(0.25);
  AddReason(reasons, v1::REASON_UNFAMILIAR);
  AddReason(reasons, v1::REASON_LABELLING_IS_THE_CAUSE);
  for (const auto& [target, text] :
       {std::pair(0.125, "12.5%"), {0.07, "7%"}, {0.00125, "0.125%"}}) {
    error.set_goal(target);
    EXPECT_EQ(VerdictMessage(v1::VERDICT_STOP, reasons),
              std::string("STOP: best reachable error 20% (17-25), target ") + text +
                  ". Labelling is the main cause.");
  }
}

}  // namespace
}  // namespace forewarn
