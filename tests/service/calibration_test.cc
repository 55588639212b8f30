#include <gmock/gmock.h>

#include "server/calibration/calibrate.h"
#include "storage/calibrations.h"
#include "storage/database.h"
#include "storage/sql.h"
#include "tests/service/fixture.h"
#include "tests/service/from_scratch.h"

namespace forewarn {
namespace {

using CalibrationCallsTest = ServiceTest;

TEST_F(CalibrationCallsTest, CalibrationTakesEffectOnlyWhenActivated) {
  const Samples samples = ToySamples(200);
  Must(api.Add("line", samples));
  const std::vector<std::string> shipped = api.Checkpoints("line");

  grpc::ClientContext context;
  v1::CreateCalibrationResponse created;
  const auto writer = api.stub().CreateCalibration(&context, &created);
  const std::vector<v1::DataSetRecord> records = ShippedRecords();
  for (size_t i = 1; i < std::min<size_t>(records.size(), 30); ++i) {
    v1::CreateCalibrationRequest request;
    request.set_without_shipped(true);
    *request.add_records() = records[i];
    ASSERT_TRUE(writer->Write(request));
  }
  Must(api.Create("finished"));
  Must(api.Add("finished", ToySamples(500)));
  v1::CreateCalibrationRequest own;
  own.add_stations("finished");
  writer->WriteLast(own, {});
  Must(FromGrpc(writer->Finish()));
  EXPECT_EQ(created.calibration().calibration().version(), 2);
  EXPECT_FALSE(created.calibration().calibration().accuracy().empty());
  EXPECT_EQ(std::ranges::count(created.calibration().calibration().data_sets(), "finished"), 1);
  EXPECT_EQ(api.Checkpoints("line"), shipped);

  EXPECT_TRUE(Fails(api.Call(&Stub::ActivateCalibration, "version: 3"), Code::kNotFound));
  Must(api.Call(&Stub::ActivateCalibration, "version: 2"));
  const v1::Calibration active =
      Must(api.Call(&Stub::GetCalibration, "")).calibration().calibration();
  EXPECT_EQ(api.Checkpoints("line"), FromScratch(samples, active));
  EXPECT_NE(api.Checkpoints("line"), shipped);
  const auto list = Must(api.Call(&Stub::ListCalibrations, ""));
  ASSERT_EQ(list.calibrations_size(), 2);
  EXPECT_FALSE(list.calibrations(0).active());

  Must(api.Call(&Stub::ActivateCalibration, "version: 1"));
  EXPECT_EQ(api.Checkpoints("line"), shipped);
}

TEST_F(CalibrationCallsTest, CalibrationIsNotFittedOnRequestsCutShortByInvalidText) {
  grpc::ClientContext context;
  v1::CreateCalibrationResponse created;
  const auto writer = api.stub().CreateCalibration(&context, &created);
  v1::CreateCalibrationRequest request;
  request.add_records()->set_name("gr\xF6\xDF");
  writer->WriteLast(request, {});
  EXPECT_TRUE(Fails(FromGrpc(writer->Finish()), Code::kInvalidArgument, "UTF-8"));
}

TEST_F(CalibrationCallsTest, AnotherProtocolIsMeasuredAgain) {
  Must(api.Add("line", ToySamples(100)));
  const std::vector<std::string> before = api.Checkpoints("line");
  server.Stop();
  Sql(server.database(), SQLite::OPEN_READWRITE)
      .connection()
      .exec(
          "UPDATE calibrations SET calibration_protocol = 'older';"
          "UPDATE learner_measurements SET bias = 0.9");
  Restart();
  EXPECT_EQ(api.Checkpoints("line"), before);
  EXPECT_EQ(api.Get("line").calibration_version(), 2);
  EXPECT_TRUE(Fails(api.Call(&Stub::ActivateCalibration, "version: 1"), Code::kFailedPrecondition));
  const auto list = Must(api.Call(&Stub::ListCalibrations, ""));
  EXPECT_TRUE(list.calibrations(0).needs_refit());
  EXPECT_FALSE(list.calibrations(1).needs_refit());
}

// Leaves the stopped server's database as if `calibration` were all that it had ever stored.
void ReplaceCalibrations(const std::string& database, const v1::Calibration& calibration) {
  Sql sql(database, SQLite::OPEN_READWRITE);
  sql.connection().exec("PRAGMA foreign_keys = ON; BEGIN; DELETE FROM calibrations");
  SetActiveCalibration(sql, InsertCalibration(sql, calibration));
  sql.Run("COMMIT");
}

TEST_F(CalibrationCallsTest, ARefitReachesAnExistingDatabaseButLeavesAPlantsOwnActive) {
  const auto active_after_upgrade = [&](const std::string& shipped_id, const std::string& formula) {
    v1::Calibration earlier = ShippedCalibration();
    earlier.set_shipped_id(shipped_id);
    earlier.set_formula(formula);
    server.Stop();
    ReplaceCalibrations(server.database(), earlier);
    Restart();
    Restart();
    EXPECT_EQ(Must(api.Call(&Stub::ListCalibrations, "")).calibrations_size(), 2);
    const auto first = Must(api.Call(&Stub::GetCalibration, "version: 1")).calibration();
    EXPECT_EQ(first.calibration().regressions_size(), earlier.regressions_size());
    EXPECT_EQ(first.needs_refit(), formula != ShippedCalibration().formula());
    return Must(api.Call(&Stub::GetCalibration, "")).calibration().calibration().version();
  };
  const std::string formula = ShippedCalibration().formula();
  EXPECT_EQ(active_after_upgrade("", formula), 1);
  EXPECT_EQ(active_after_upgrade("", "older"), 2);
  EXPECT_EQ(active_after_upgrade("earlier", formula), 2);
  Must(api.Call(&Stub::ActivateCalibration, "version: 1"));
  Restart();
  EXPECT_EQ(Must(api.Call(&Stub::GetCalibration, "")).calibration().calibration().version(), 1);
}

}  // namespace
}  // namespace forewarn
