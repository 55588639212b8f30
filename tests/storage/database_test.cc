#include "storage/database.h"

#include <google/protobuf/text_format.h>

#include <atomic>
#include <latch>
#include <thread>

#include "common/file.h"
#include "storage/calibrations.h"
#include "storage/checkpoints.h"
#include "storage/sample_changes.h"
#include "storage/samples.h"
#include "storage/schema.h"
#include "storage/sql.h"
#include "storage/tokens.h"
#include "tests/service/fixture.h"

namespace forewarn {
namespace {

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
  return message;
}

v1::Measurement SomeMeasurement() {
  return FromText<v1::Measurement>(R"(
    sample_count: 100 part_count: 98 classes { label: "good" sample_count: 100 }
    learners { learner: "svm" error: 0.1 bias: nan variance: -0.0 signals { key: "a" value: 1 }
               curve { training_size: 64 error: 0.30000000000000004 } curve { training_size: 32 } }
    learners { learner: "ridor" })");
}

v1::Checkpoint SomeCheckpoint() {
  return FromText<v1::Checkpoint>(R"(
    sample_count: 100 verdict: VERDICT_STOP message: "STOP" best_error { lower: 0.2 }
    learners { learner: "svm" bias: 0.1 bias_line {} curve { training_size: 64 } })");
}

v1::Calibration SomeCalibration() {
  return FromText<v1::Calibration>(R"(
    version: 1 protocol: "p" data_sets: "iris"
    regressions { quantity: "bias_line" r_squared: 0.9 terms { name: "bias" coefficient: 1.1 } }
    curves { data_set: "iris" learner: "svm" points { training_size: 64 error: 0.05 } })");
}

void Fill(Sql& sql) {
  StationRow station = InsertStation(sql, "line", ToyFeatures(),
                                     FromText<v1::Settings>("target_error: 0.05 seed: 0"));
  v1::SampleChange change;
  change.mutable_before()->set_position(1);
  v1::Sample sample = *change.mutable_before()->mutable_sample() =
      FromText<v1::Sample>("id: 's' numbers: [1.5, nan] categories: 'dark' label: 'good'");
  InsertSample(sql, station.id, 1, sample);
  sample.set_label("bad");
  ChangeSample(sql, station.id, change, sample);
  AddToLabelCount(sql, station.id, "bad", 1);
  InsertMeasurement(sql, station.id, SomeMeasurement());
  SaveForecast(sql, station.id, 1, SomeCheckpoint());
  AppendVerdict(sql, station.id,
                FromText<v1::IssuedVerdict>("verdict: VERDICT_STOP time { seconds: 9 }"));
  SetActiveCalibration(sql, InsertCalibration(sql, SomeCalibration()));
  InsertToken(sql, {FromText<v1::Token>("name: 'admin' role: ROLE_ADMIN"), "00"});
}

absl::Status ExpectFilled(Sql& sql) {
  const int id = Must(FindStation(sql, "line")).id;
  EXPECT_EQ(ReadSettings(sql, id).ShortDebugString(), "target_error: 0.05 seed: 0");
  EXPECT_EQ(ReadFeatures(sql, id).at(1).type(), v1::FEATURE_TYPE_NOMINAL);
  EXPECT_EQ(FindSample(sql, id, "s").value().sample().ShortDebugString(),
            R"(id: "s" numbers: 1.5 numbers: nan categories: "dark" label: "bad")");
  EXPECT_EQ(sql.Number("SELECT count(*) FROM sample_changes WHERE label = 'good'"), 1);
  EXPECT_EQ(ReadLabels(sql, id), std::vector<std::string>{"bad"});
  EXPECT_EQ(ReadMeasurement(sql, id, 100).DebugString(), SomeMeasurement().DebugString());
  EXPECT_EQ(FindForecast(sql, id, 1, 100).value().DebugString(), SomeCheckpoint().DebugString());
  EXPECT_EQ(FindLastVerdict(sql, id).value().time().seconds(), 9);
  EXPECT_EQ(Must(FindCalibration(sql, ActiveCalibrationVersion(sql))).calibration().DebugString(),
            SomeCalibration().DebugString());
  EXPECT_EQ(ReadTokens(sql).at(0).token.role(), v1::ROLE_ADMIN);
  return absl::OkStatus();
}

class DatabaseTest : public testing::Test {
 protected:
  DatabaseTest() {
    Must(Must(Database::Open(path))->Write([](Sql& sql) {
      Fill(sql);
      return absl::OkStatus();
    }));
  }

  void ExpectRefusedUntouched(Code code, const std::string& words) {
    const std::string before = Must(ReadWholeFile(path));
    EXPECT_TRUE(Fails(Database::Open(path), code, words));
    EXPECT_TRUE(Must(ReadWholeFile(path)) == before);
  }

  TemporaryDirectory directory;
  const std::filesystem::path path = directory / "db";
};

// FOREWARN_SAVE_DATABASE=FILE keeps a copy, for `sqlite3 FILE .dump` when the schema changes.
TEST_F(DatabaseTest, MessagesComeBackExactly) {
  Must(Must(Database::Open(path))->Read(ExpectFilled));
  if (const char* copy = std::getenv("FOREWARN_SAVE_DATABASE")) std::filesystem::copy(path, copy);
}

TEST_F(DatabaseTest, ColumnsAreWhatIsRead) {
  Sql(path, SQLite::OPEN_READWRITE)
      .Run("UPDATE regression_terms SET coefficient = 2 WHERE name = 'bias'");
  Must(Must(Database::Open(path))->Read([](Sql& sql) {
    EXPECT_EQ(Must(FindCalibration(sql, 1)).calibration().regressions(0).terms(0).coefficient(), 2);
    EXPECT_EQ(sql.Number("SELECT training_size FROM curve_points WHERE error > 0"), 64);
    EXPECT_EQ(sql.Number("SELECT sample_count FROM forecasts WHERE verdict = 'VERDICT_STOP'"), 100);
    return absl::OkStatus();
  }));
}

TEST_F(DatabaseTest, OpensAStoredDatabaseOfEachVersion) {
  // The newest version is the one that the other tests write.
  for (int version = 1; version < SchemaVersion(); ++version) {
    const std::string name = "version" + std::to_string(version);
    Sql(directory / name, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
        .connection()
        .exec(Must(ReadWholeFile(FOREWARN_DATABASES_DIR "/" + name + ".sql")));
    Must(Must(Database::Open(directory / name))->Read(ExpectFilled));
    const auto layout = [](const std::filesystem::path& file) {
      return Sql(file, SQLite::OPEN_READONLY)
          .connection()
          .execAndGet(
              "SELECT group_concat(entry) FROM (SELECT s.name || '.' || ifnull(c.name, '') AS "
              "entry "
              "FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c ORDER BY 1)")
          .getString();
    };
    EXPECT_EQ(layout(directory / name), layout(path));
  }
}

TEST_F(DatabaseTest, PurgeLeavesNoRowOfAStation) {
  Must(Must(Database::Open(path))->Write([](Sql& sql) {
    HideStation(sql, 1);
    while (PurgeHiddenStations(sql, 1000)) {
    }
    for (const std::string table : {"samples", "sample_changes", "features", "settings", "labels",
                                    "curve_points", "learner_forecasts", "verdicts", "stations"}) {
      EXPECT_EQ(sql.Number("SELECT count(*) FROM " + table), 0) << table;
    }
    return absl::OkStatus();
  }));
}

TEST_F(DatabaseTest, ReadsDoNotWaitForBackgroundReads) {
  const std::unique_ptr<Database> database = Must(Database::Open(path));
  std::atomic<int> loading = 0;
  std::latch read(1);
  std::vector<std::jthread> loaders(2 * Database::kMaxReaders);
  for (std::jthread& loader : loaders) {
    loader = std::jthread([&] {
      Must(database->ReadInBackground([&](Sql&) {
        ++loading;
        read.wait();
        return absl::OkStatus();
      }));
    });
  }
  EXPECT_TRUE(Eventually([&] { return loading == Database::kMaxReaders; }));
  EXPECT_TRUE(database->Read([](Sql& sql) { return FindStation(sql, "line").status(); }).ok());
  EXPECT_EQ(loading, Database::kMaxReaders);
  read.count_down();
}

TEST_F(DatabaseTest, RefusesANewerVersion) {
  Sql(path, SQLite::OPEN_READWRITE)
      .Run("PRAGMA user_version = " + std::to_string(SchemaVersion() + 1));
  ExpectRefusedUntouched(Code::kFailedPrecondition, "newer");
}

TEST_F(DatabaseTest, RefusesAnotherProgramsDatabase) {
  Sql(path, SQLite::OPEN_READWRITE).Run("PRAGMA application_id = 0");
  ExpectRefusedUntouched(Code::kFailedPrecondition, "not a Forewarn database");
}

TEST_F(DatabaseTest, RefusesDamage) {
  const std::string intact = Must(ReadWholeFile(path));
  constexpr size_t kPage = 4096;
  for (const std::string& damaged : {std::string(intact).replace(9 * kPage, kPage, kPage, '\xAB'),
                                     intact.substr(0, 20 * kPage), std::string(200, 'x')}) {
    Must(WriteWholeFile(path, damaged));
    ExpectRefusedUntouched(Code::kDataLoss, "restore a backup");
  }
}

}  // namespace
}  // namespace forewarn
