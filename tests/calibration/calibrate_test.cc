#include "server/calibration/calibrate.h"

#include <gmock/gmock.h>
#include <google/protobuf/util/field_comparator.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <cmath>
#include <stop_token>

#include "server/calibration/validation.h"
#include "server/verdict/checkpoint.h"
#include "tests/support/fixtures.h"

namespace forewarn {
namespace {

namespace util = google::protobuf::util;
using testing::HasSubstr;

// The start of a report on the fields that differ by more than the margin.
std::string Differences(const google::protobuf::Message& first,
                        const google::protobuf::Message& second, double margin) {
  util::DefaultFieldComparator comparator;
  comparator.set_float_comparison(util::DefaultFieldComparator::APPROXIMATE);
  comparator.SetDefaultFractionAndMargin(0, margin);
  std::string report;
  util::MessageDifferencer differencer;
  differencer.set_field_comparator(&comparator);
  differencer.set_message_field_comparison(util::MessageDifferencer::EQUIVALENT);
  differencer.ReportDifferencesToString(&report);
  differencer.Compare(first, second);
  return report.substr(0, 2000);
}

// Enough families for a quick fit.
std::vector<v1::DataSetRecord> FewRecords() {
  std::vector<v1::DataSetRecord> records = ShippedRecords();
  std::erase_if(records, [](const auto& record) { return record.anchor(); });
  records.resize(18);
  for (v1::DataSetRecord& record : records) {
    record.clear_stretches();
    record.mutable_campaigns()->DeleteSubrange(1, record.campaigns_size() - 1);
  }
  return records;
}

TEST(ShippedCalibration, IsWhatTheShippedRecordsFitToInAnyOrder) {
  std::vector<v1::DataSetRecord> records = ShippedRecords();
  std::ranges::reverse(records);
  v1::Calibration fitted = FitCalibration(records, {}).value();
  fitted.set_shipped_id(ShippedCalibration().shipped_id());
  EXPECT_EQ(Differences(fitted, ShippedCalibration(), 1e-3), "")
      << "refit it with: forewarn calibrate --save server/calibration/shipped";
}

// The margin allows for a few predictions that rounding turns.
TEST(ShippedCalibration, TheLearnersStillGiveTheRecordedMeasurements) {
  const std::vector<DataSet> anchors = Anchors();
  const std::vector<v1::DataSetRecord> records = ShippedRecords();
  const DataSet& data_set = *std::ranges::find(anchors, "wandering_shifting", &DataSet::name);
  const auto recorded = std::ranges::find(records, data_set.name, &v1::DataSetRecord::name);
  ASSERT_NE(recorded, records.end());
  v1::DataSetRecord measured = MeasureDataSet(data_set, {}).value();
  measured.set_anchor(true);
  EXPECT_EQ(Differences(measured, *recorded, 0.005), "")
      << "rename the protocol and measure the records again";
}

TEST(Calibrate, ALeftOutForecastNeverSeesItsOwnFamilysOutcome) {
  std::vector<v1::DataSetRecord> records = FewRecords();
  const auto first_forecast = [&] {
    const std::vector<Outcome> outcomes = ListOutcomes(records);
    const auto forecasts = ForecastLeftOut(outcomes, IsPublished, {}).value();
    return std::ranges::find(forecasts, &records[0],
                             [](const LeftOutForecast& row) { return row.outcome->record; })
        ->checkpoint;
  };
  const auto spoil = [](v1::DataSetRecord& record) {
    for (v1::ReferenceCurve& curve : *record.mutable_curves()) {
      for (v1::CurvePoint& point : *curve.mutable_points()) point.set_error(0.9);
    }
  };
  records[1].set_family(records[0].family());
  const v1::Checkpoint before = first_forecast();
  spoil(records[0]);
  spoil(records[1]);
  EXPECT_EQ(Differences(first_forecast(), before, 0), "");
  spoil(records[2]);
  EXPECT_NE(Differences(first_forecast(), before, 0), "");
}

TEST(Calibrate, AddsAPlantsOwnDataSetWithoutItsLabels) {
  DataSet own = Checkerboard(2, {500});
  own.name = "line7";
  std::vector<v1::DataSetRecord> records = FewRecords();
  records.push_back(MeasureDataSet(own, {}).value());
  EXPECT_THAT(records.back().SerializeAsString(), testing::Not(HasSubstr("class0")));
  const v1::Calibration calibration = FitCalibration(records, {}).value();
  EXPECT_THAT(calibration.data_sets(), testing::Contains("line7"));
  EXPECT_FALSE(calibration.accuracy().empty());
  own.samples.resize(100);
  EXPECT_TRUE(MakeCheckpoint(MeasureAll(own), {}, calibration).ok());
}

TEST(Calibrate, SaysWhatIsWrongWithItsInput) {
  const std::vector<v1::DataSetRecord> sound = FewRecords();
  const auto refusal = [&](auto spoil) {
    std::vector<v1::DataSetRecord> records = sound;
    spoil(records);
    return FitCalibration(records, {}).status().ToString();
  };
  const auto measurement = [](auto& records) {
    return records[0].mutable_campaigns(0)->mutable_measurements(0);
  };
  EXPECT_THAT(refusal([](auto& r) { r.resize(3); }), HasSubstr("10 families"));
  EXPECT_THAT(refusal([](auto& r) { r[1] = r[0]; }), HasSubstr("two data sets"));
  EXPECT_THAT(refusal([](auto& r) { r[0].set_protocol("old"); }), HasSubstr("'old'"));
  EXPECT_THAT(refusal([](auto& r) { r[0].mutable_curves(2)->clear_points(); }), HasSubstr("curve"));
  EXPECT_THAT(refusal([&](auto& r) { measurement(r)->mutable_learners(0)->set_bias(NAN); }),
              HasSubstr("invalid measurement"));
  EXPECT_THAT(refusal([&](auto& r) { measurement(r)->mutable_learners()->RemoveLast(); }),
              HasSubstr("invalid measurement"));
  EXPECT_THAT(refusal([](auto& r) { r[0].add_stretches(); }), HasSubstr("invalid stretch"));
  EXPECT_THAT(refusal([&](auto& r) { measurement(r)->add_forward_tests(); }),
              HasSubstr("invalid measurement"));
  EXPECT_THAT(MeasureDataSet(Checkerboard(2, {499}), {}).status().ToString(), HasSubstr("500"));
}

TEST(Calibrate, StopsWhenCancelled) {
  std::stop_source source;
  source.request_stop();
  EXPECT_EQ(FitCalibration(FewRecords(), {1, source.get_token()}).status().code(),
            absl::StatusCode::kCancelled);
}

}  // namespace
}  // namespace forewarn
