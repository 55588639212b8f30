#include <gmock/gmock.h>

#include "absl/strings/str_split.h"
#include "client/views/curve_chart.h"
#include "client/views/diagnosis_sections.h"
#include "client/views/explanation.h"
#include "client/views/html/report.h"
#include "client/views/html/tile.h"
#include "client/views/key_facts.h"
#include "client/views/next_steps.h"
#include "client/views/sections.h"
#include "client/views/station_text.h"
#include "proto/wording.h"
#include "tests/support/campaign.h"
#include "tests/support/known_floors.h"

namespace forewarn::views {
namespace {

using testing::HasSubstr;
using testing::Not;

v1::Station StationWith(const v1::Checkpoint& checkpoint, const v1::Settings& settings) {
  v1::Station station;
  station.set_name("line1");
  station.set_sample_count(checkpoint.sample_count());
  station.set_verdict_sample_count(checkpoint.sample_count());
  station.set_verdict(checkpoint.verdict());
  station.set_message(checkpoint.message());
  *station.mutable_settings() = settings;
  *station.mutable_reasons() = checkpoint.reasons();
  *station.mutable_recommendation() = checkpoint.recommendation();
  *station.add_checkpoints() = checkpoint;
  return station;
}

v1::Station JudgedStation(const v1::Settings& settings) {
  static const v1::Campaign campaign =
      MeasureCampaign(Clusters({0.6, 0.4}, 3, 3, {.sample_count = 300}), "class0");
  return StationWith(JudgeCampaign(campaign, settings).back(), settings);
}

std::string FactNamed(const v1::Station& station, const std::string& name) {
  const std::vector<Fact> facts = KeyFacts(station);
  const auto fact = std::ranges::find(facts, name, &Fact::name);
  return fact == facts.end() ? "none such" : fact->value;
}

std::vector<std::string> EveryView(const v1::Station& station) {
  const v1::Station* const stations[] = {&station};
  Terminal narrow;
  narrow.columns = 80;
  return {VerdictLine(station, {}), StationText(station, {}), narrow.Table(ListStations(stations)),
          ReportPage(station, {}), TileHtml(station)};
}

TEST(StationViewsTest, HeadlineFiguresAndCurveDescribeTheRecommendedLearner) {
  for (const v1::Settings& settings : {ErrorTarget(0.3), Limits("class0", 0.3, 0.3)}) {
    v1::Station station = JudgedStation(settings);
    ASSERT_EQ(station.verdict(), v1::VERDICT_TARGET_MET);
    // Whichever learner wins in the end must not show in place of the recommended one.
    station.mutable_checkpoints(0)->set_best_learner("another");
    const std::string& learner = station.recommendation().learner();
    EXPECT_THAT(Explanation(station), HasSubstr("train " + learner + " on them"));
    EXPECT_EQ(FactNamed(station, "Learner"), learner);
    EXPECT_EQ(FactNamed(station, "Error now"),
              WithBounds(station.recommendation().current_error()));
    EXPECT_EQ(CurveChart::Of(station)->learner, learner);
    EXPECT_THAT(StationText(station, {}), HasSubstr(learner + " (recommended)"));
    EXPECT_THAT(ReportPage(station, {}), Not(HasSubstr("another")));
    EXPECT_EQ(FactNamed(station, "Threshold") != "none such", settings.has_max_escape());
  }
}

TEST(StationViewsTest, SamplesNeededAgreeWithTheReason) {
  v1::Station station = JudgedStation(ErrorTarget(0.1));
  station.mutable_checkpoints(0)->set_verdict(v1::VERDICT_ON_TRACK);
  v1::SamplesNeeded& needed = *station.mutable_checkpoints(0)->mutable_samples_needed();
  needed.set_at_least(0);
  needed.set_likely(0);
  needed.set_at_most(12300);
  station.clear_reasons();
  AddReason(*station.mutable_reasons(), v1::REASON_MORE_TO_PROVE).set_count(12300);
  EXPECT_THAT(Explanation(station), HasSubstr("about 13,000 more should prove"));
  EXPECT_EQ(FactNamed(station, "More samples needed"), "about 13,000 to prove it");
}

TEST(StationViewsTest, EveryViewSaysThatAVerdictLagsAndFromHowManySamples) {
  v1::Station station = JudgedStation(ErrorTarget(0.3));
  const auto says_so = testing::ContainsRegex("eing updated.*from 300 ");
  EXPECT_THAT(EveryView(station), testing::Each(Not(says_so)));
  EXPECT_EQ(BadgeOf(station).tone, Tone::kGood);
  v1::CodedReason& lag = AddReason(*station.mutable_reasons(), v1::REASON_BEING_UPDATED);
  lag.set_count(300);
  lag.set_total(8000);
  EXPECT_THAT(EveryView(station), testing::Each(says_so));
  EXPECT_EQ(BadgeOf(station).tone, Tone::kNeutral);
}

TEST(StationViewsTest, EveryViewKeepsATargetsDigits) {
  const v1::Station station = JudgedStation(ErrorTarget(0.125));
  EXPECT_THAT(EveryView(station), testing::Each(HasSubstr("12.5%")));
}

TEST(StationViewsTest, ACutListSaysOfHowMany) {
  v1::LabelReview review;
  for (int i = 0; i < 10; ++i) {
    review.add_suspects();
    review.add_operators();
    review.add_disputed_parts();
  }
  review.set_suspect_count(2500);
  review.set_operator_count(2500);
  review.set_disputed_part_count(2500);
  for (const Section& section :
       {SuspectsSection(review, 8, {}), OperatorsSection(review, 8), DisputesSection(review, 8)}) {
    EXPECT_EQ(section.listing.rows.size(), 8);
    EXPECT_EQ(section.sentences.back(), "These are the first 8 of 2,500.");
  }
}

TEST(StationViewsTest, ManyLabelsAreListedWorstFirstWithTheirCommonestMistakes) {
  v1::Diagnosis diagnosis;
  for (int label = 0; label < 6; ++label) {
    v1::ClassRecall& recall = *diagnosis.add_recalls();
    recall.set_label(std::string(1, 'a' + label));
    recall.set_recall(label == 5 ? 0.3 : 1);
    for (int answer = 0; answer < 6; ++answer) {
      recall.add_answers(label == 5 || answer == label ? answer : 0);
    }
  }
  const Listing listing = ConfusionSection(diagnosis).listing;
  EXPECT_EQ(listing.rows[0].front().text, "f");
  EXPECT_EQ(listing.rows[0].back().text, "e (4), d (3), c (2), 1 more");
  EXPECT_EQ(listing.rows[1].back().text, "");
}

TEST(StationViewsTest, ANarrowTerminalWrapsAllButTheTables) {
  v1::Station station = JudgedStation(Limits("class0", 0.0125, 0.0125));
  station.set_name("the final inspection of door seals");
  Terminal narrow;
  narrow.columns = 44;
  const std::string text = StationText(station, narrow);
  const std::string head = text.substr(0, text.find("Error by"));
  for (const absl::string_view line : absl::StrSplit(head, '\n')) {
    EXPECT_LE(line.size(), narrow.columns) << line;
  }
}

TEST(StationViewsTest, AStalledStationGivesNoAdvice) {
  v1::Station station = JudgedStation(ErrorTarget(0.3));
  station.set_checkpoint_state(v1::CHECKPOINT_STATE_FAILED);
  AddReason(*station.mutable_reasons(), v1::REASON_CHECKPOINT_FAILED).set_detail("disk full");
  EXPECT_EQ(VerdictLine(station, {}),
            "line1 FAILED: a checkpoint failed: disk full. See the server's log. The last verdict "
            "was TARGET_MET.\n");
}

TEST(StationViewsTest, AnUnknownCodeFallsBackOnTheServersLine) {
  v1::Station station = JudgedStation(ErrorTarget(0.3));
  AddReason(*station.mutable_reasons(), static_cast<v1::Reason>(9999));
  station.set_message("the server's line");
  EXPECT_EQ(Explanation(station), "the server's line");
}

TEST(NextStepsTest, CommandsSuitAStationOrAFileAndQuoteUsersText) {
  v1::Station station;
  station.set_name("-line 1");
  AddReason(*station.mutable_reasons(), v1::REASON_DRIFT).set_sample_id("<it's>");
  AddReason(*station.mutable_reasons(), v1::REASON_OPERATOR_STANDS_OUT);
  AddReason(*station.mutable_reasons(), v1::REASON_NO_GOAL);
  const auto steps = [&](const LineOfSample& line_of) {
    std::vector<std::string> lines;
    for (const NextStep& step : NextSteps(station, line_of)) {
      lines.push_back(step.command.empty() ? step.text : step.command);
    }
    return lines;
  };
  EXPECT_THAT(steps({}), testing::ElementsAre(R"(forewarn baseline -- '-line 1' '<it'\''s>')",
                                              "forewarn suspects -- '-line 1'",
                                              "forewarn set --target-error RATE -- '-line 1'"));
  EXPECT_THAT(steps([](const std::string&) { return 2001; }),
              testing::ElementsAre(HasSubstr("from line 2,001 on"), "--target-error RATE"));
  EXPECT_THAT(ReportPage(station, {}), Not(HasSubstr("<it")));
}

}  // namespace
}  // namespace forewarn::views
