#include "tests/service/fixture.h"

namespace forewarn {
namespace {

using StationsTest = ServiceTest;

TEST_F(StationsTest, RefusesBadDefinitions) {
  EXPECT_TRUE(Fails(api.Create("line"), Code::kAlreadyExists));
  EXPECT_TRUE(Fails(api.Create(""), Code::kInvalidArgument, "empty"));
  EXPECT_TRUE(Fails(api.Create("a\x1b[2J"), Code::kInvalidArgument, "control"));
  EXPECT_TRUE(Fails(api.Create("a", "target_error: 5"), Code::kInvalidArgument, "0.05 for 5%"));
  EXPECT_TRUE(Fails(api.Create("a", "target_error: nan"), Code::kInvalidArgument));
  EXPECT_TRUE(Fails(api.Create("a", "planned_samples: 0"), Code::kInvalidArgument));
  EXPECT_TRUE(Fails(api.Create("a", "max_escape: 0.01"), Code::kInvalidArgument, "good_label"));
  EXPECT_TRUE(Fails(api.Create("a", "", {}), Code::kInvalidArgument, "at least one"));
  const v1::Feature x = ToyFeatures()[0];
  EXPECT_TRUE(Fails(api.Create("a", "", {x, x}), Code::kInvalidArgument, "two features"));
}

TEST_F(StationsTest, SaysWhatIsMissingBeforeTheFirstCheckpoint) {
  Must(api.Add("line", ToySamples(40)));
  const v1::Station station = api.Wait("line");
  EXPECT_EQ(station.verdict(), v1::VERDICT_TOO_EARLY);
  EXPECT_EQ(station.checkpoint_state(), v1::CHECKPOINT_STATE_CURRENT);
  EXPECT_TRUE(Mentions(station.message(), "40 of the 100"));
  EXPECT_EQ(station.features(1).name(), "shade");
  EXPECT_EQ(station.labels_size(), 2);
  EXPECT_TRUE(Fails(api.Call(&Stub::CompareLearners,
                             "station: 'line' first_learner: 'svm' second_learner: 'ridor'"),
                    Code::kFailedPrecondition, "no checkpoint"));
}

TEST_F(StationsTest, ListsByNameInPages) {
  for (const char* name : {"c", "a", "b"}) Must(api.Create(name));
  const auto first = Must(api.Call(&Stub::ListStations, "page_size: 2"));
  ASSERT_EQ(first.stations_size(), 2);
  EXPECT_EQ(first.stations(1).name(), "b");
  const auto last = Must(
      api.Call(&Stub::ListStations, "page_size: 2 page_token: '" + first.next_page_token() + "'"));
  ASSERT_EQ(last.stations_size(), 2);
  EXPECT_EQ(last.stations(1).name(), "line");
  EXPECT_EQ(last.next_page_token(), "");
  EXPECT_TRUE(Fails(api.Call(&Stub::ListSamples, "station: 'line' page_token: 'x'"),
                    Code::kInvalidArgument));
}

TEST_F(StationsTest, UpdateChangesOnlyWhatIsPassed) {
  const auto update = [&](const std::string& text) {
    return api.Call(&Stub::UpdateStation, "station: 'line' " + text);
  };
  const v1::Station planned = Must(update("settings { planned_samples: 900 }")).station();
  EXPECT_EQ(planned.settings().ShortDebugString(), "target_error: 0.3 planned_samples: 900");
  EXPECT_EQ(planned.revision(), 2);
  EXPECT_EQ(Must(update("settings { planned_samples: 900 }")).station().revision(), 2);
  EXPECT_TRUE(Fails(update("clear_settings: 'colour'"), Code::kInvalidArgument, "colour"));
  EXPECT_TRUE(Fails(update("settings { max_escape: 0.1 }"), Code::kInvalidArgument));
  EXPECT_EQ(Must(update("clear_settings: 'target_error'")).station().settings().ShortDebugString(),
            "planned_samples: 900");
}

TEST_F(StationsTest, NewSettingsGiveTheCheckpointsOfAFreshStation) {
  const Samples samples = ToySamples(200);
  Must(api.Add("line", samples));
  const std::vector<std::string> before = api.Checkpoints("line");
  for (const std::string settings : {"target_error: 0.001", "target_error: 0.001 seed: 7"}) {
    Must(api.Call(&Stub::UpdateStation, "station: 'line' settings {" + settings + "}"));
    EXPECT_EQ(api.Checkpoints("line"), FreshCheckpoints(samples, settings));
    EXPECT_NE(api.Checkpoints("line"), before);
  }
  // Making the checkpoint at 100 again issued no verdict.
  const auto log = Must(api.Call(&Stub::ListVerdicts, "station: 'line'"));
  std::vector<int> sizes;
  for (const v1::IssuedVerdict& verdict : log.verdicts()) sizes.push_back(verdict.sample_count());
  EXPECT_EQ(sizes, (std::vector{100, 200, 200, 200}));
  EXPECT_EQ(log.verdicts(3).revision(), 3);
}

TEST_F(StationsTest, BaselineRestartsWithoutLosingSamples) {
  const Samples samples = ToySamples(250);
  Must(api.Add("line", samples));
  const std::vector<std::string> whole = api.Checkpoints("line");
  Must(api.Call(&Stub::UpdateStation, "station: 'line' baseline_sample_id: 's130'"));
  EXPECT_EQ(api.Checkpoints("line"), FreshCheckpoints(Slice(samples, 130, 250)));
  EXPECT_EQ(Bytes(api.Export("line")), Bytes(Slice(samples, 130, 250)));

  const v1::Station empty =
      Must(api.Call(&Stub::UpdateStation, "station: 'line' baseline_position: 251")).station();
  EXPECT_EQ(empty.verdict(), v1::VERDICT_TOO_EARLY);
  EXPECT_EQ(empty.sample_count(), 0);
  EXPECT_EQ(empty.stored_sample_count(), 250);
  EXPECT_TRUE(Fails(api.Call(&Stub::UpdateStation, "station: 'line' baseline_position: 252"),
                    Code::kInvalidArgument));

  Must(api.Call(&Stub::UpdateStation, "station: 'line' baseline_position: 1"));
  EXPECT_EQ(api.Checkpoints("line"), whole);
}

TEST_F(StationsTest, DeletingUnderLoadLeavesNothingForANamesake) {
  Must(api.Add("line", ToySamples(3000, 9)));
  Must(api.Call(&Stub::DeleteStation, "station: 'line'"));
  EXPECT_TRUE(Fails(api.Call(&Stub::GetStation, "station: 'line'"), Code::kNotFound));
  Must(api.Create("line", "target_error: 0.3"));
  Must(api.Add("line", ToySamples(100)));
  EXPECT_EQ(api.Checkpoints("line"), FreshCheckpoints(ToySamples(100)));
}

TEST_F(StationsTest, CorrectionsKeepTheirHistory) {
  const Samples samples = ToySamples(3);
  Must(api.Add("line", samples));
  const auto correct = [&](const std::string& text) {
    return api.Call(&Stub::CorrectSamples, "station: 'line' " + text);
  };
  const std::string relabel = "corrections { sample_id: 's1' label: 'dent' } ";
  EXPECT_TRUE(Fails(correct(relabel + "corrections { sample_id: 'absent' retracted: true }"),
                    Code::kNotFound, "absent"));
  EXPECT_TRUE(Fails(correct(relabel + "corrections { sample_id: 's2' label: '' }"),
                    Code::kInvalidArgument, "no label"));
  EXPECT_EQ(Bytes(api.Export("line")), Bytes(samples));

  EXPECT_EQ(Must(correct(relabel + "reason: 'second look'")).revision(), 2);
  EXPECT_EQ(Must(correct(relabel)).changed_count(), 0);
  Must(correct("corrections { sample_id: 's0' retracted: true }"));
  // Sending the originals again undoes nothing.
  EXPECT_EQ(Must(api.Add("line", samples)).duplicate_count(), 3);
  const Samples now = api.Export("line");
  ASSERT_EQ(now.size(), 2U);
  EXPECT_EQ(now[0].label(), "dent");
  EXPECT_TRUE(Must(api.Call(&Stub::ListSamples, "station: 'line' include_unused: true"))
                  .samples(0)
                  .retracted());

  EXPECT_EQ(Must(api.Call(&Stub::ListSampleChanges, "station: 'line'")).changes_size(), 2);
  const auto history = Must(api.Call(&Stub::ListSampleChanges, "station: 'line' sample_id: 's1'"));
  ASSERT_EQ(history.changes_size(), 1);
  EXPECT_EQ(history.changes(0).before().sample().label(), samples[1].label());
  EXPECT_EQ(history.changes(0).label(), "dent");
  EXPECT_EQ(history.changes(0).reason(), "second look");
}

TEST_F(StationsTest, RetractingBelowACheckpointWithdrawsItsVerdict) {
  Must(api.Add("line", ToySamples(200)));
  EXPECT_EQ(api.Wait("line").verdict_sample_count(), 200);
  Must(api.Call(&Stub::CorrectSamples,
                "station: 'line' corrections { sample_id: 's199' retracted: true }"));
  EXPECT_EQ(api.Wait("line").verdict_sample_count(), 100);

  Must(api.Call(&Stub::UpdateStation, "station: 'line' baseline_position: 100"));
  EXPECT_EQ(api.Wait("line").verdict_sample_count(), 100);
  Must(api.Call(&Stub::CorrectSamples,
                "station: 'line' corrections { sample_id: 's150' retracted: true }"));
  const v1::Station station = api.Wait("line");
  EXPECT_EQ(station.verdict(), v1::VERDICT_TOO_EARLY);
  EXPECT_TRUE(Mentions(station.message(), "99 of the 100"));
}

TEST_F(StationsTest, ComparesLearners) {
  Must(api.Add("line", ToySamples(100)));
  api.Wait("line");
  const std::string request = "station: 'line' first_learner: 'svm' second_learner: ";
  const auto answer = Must(api.Call(&Stub::CompareLearners, request + "'ridor'"));
  ASSERT_EQ(answer.comparison().learners_size(), 2);
  EXPECT_EQ(answer.comparison().learners(1).learner(), "ridor");
  EXPECT_FALSE(api.Call(&Stub::CompareLearners, request + "'oracle'").ok());
}

}  // namespace
}  // namespace forewarn
