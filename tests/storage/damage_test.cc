#include <optional>

#include "common/file.h"
#include "storage/database.h"
#include "storage/sample_changes.h"
#include "storage/samples.h"
#include "storage/sql.h"
#include "tests/service/fixture.h"

namespace forewarn {
namespace {

// The samples that are in use, or the failure to read them.
absl::StatusOr<Samples> SamplesInUse(Database& database) {
  Samples found;
  const absl::Status status = database.Read([&](Sql& sql) {
    ScanSamples(sql, 1, 1, [&](v1::StoredSample& stored) {
      if (!stored.retracted()) found.push_back(stored.sample());
      return true;
    });
    return absl::OkStatus();
  });
  if (!status.ok()) return status;
  return found;
}

absl::Status RetractSample(Sql& sql, const std::string& id) {
  v1::SampleChange change;
  *change.mutable_before() = FindSample(sql, 1, id).value();
  change.set_retracted(true);
  ChangeSample(sql, 1, change, change.before().sample());
  EXPECT_EQ(CountUsedBefore(sql, FindStation(sql, 1).value(), 10), 8);
  return absl::OkStatus();
}

absl::Status PurgeStation(Sql& sql) {
  HideStation(sql, 1);
  while (PurgeHiddenStations(sql, 4)) {
  }
  return absl::OkStatus();
}

TEST(DamageTest, NoFlippedBitInARowGoesUnnoticed) {
  const TemporaryDirectory directory;
  const std::filesystem::path path = directory / "db";
  Samples samples = ToySamples(9);
  samples[5].set_label("marked");
  samples[5].set_part("part");
  samples[5].mutable_time()->set_seconds(1'700'000'000);
  Must(Must(Database::Open(path))->Write([&](Sql& sql) {
    InsertStation(sql, "line", ToyFeatures(), {});
    for (int i = 0; i < 9; ++i) InsertSample(sql, 1, i + 1, samples[i]);
    return absl::OkStatus();
  }));
  Samples others = samples;
  others.erase(others.begin() + 5);
  const std::string intact = Must(ReadWholeFile(path));
  // Before the ID come the position and a header of 14 bytes, and after the categories the
  // checksum.
  const size_t id = intact.find("s5marked");
  const size_t end = intact.find("\"]", id) + 10;
  int named = 0;
  for (size_t byte = id - 15; byte < end; ++byte) {
    // The header gives each column's type and size, so there every bit has another effect.
    for (size_t bit = byte < id + 2 ? 0 : byte % 8; bit < 8; bit += byte < id + 2 ? 1 : 8) {
      SCOPED_TRACE(testing::Message() << "byte " << byte - (id - 15) << ", bit " << bit);
      std::string flipped = intact;
      flipped[byte] = static_cast<char>(flipped[byte] ^ 1 << bit);
      Must(WriteWholeFile(path, flipped));
      const absl::StatusOr<std::unique_ptr<Database>> opened = Database::Open(path);
      if (!opened.ok()) {
        ASSERT_TRUE(Fails(opened, Code::kDataLoss, "restore a backup"));
        continue;
      }
      Database& database = **opened;
      const absl::StatusOr<Samples> read = SamplesInUse(database);
      if (read.ok()) {
        // An empty text can turn into an empty BLOB, which says the same.
        ASSERT_EQ(Bytes(*read), Bytes(samples));
        continue;
      }
      ASSERT_TRUE(Fails(read, Code::kDataLoss, "\"s5\" is damaged"));
      ++named;
      if (named % 2 == 0) {
        Must(database.Write([](Sql& sql) { return RetractSample(sql, "s5"); }));
        ASSERT_EQ(Bytes(Must(SamplesInUse(database))), Bytes(others));
      } else {
        Must(database.Write(PurgeStation));
      }
      ASSERT_EQ(Sql(path, SQLite::OPEN_READONLY)
                    .connection()
                    .execAndGet("PRAGMA integrity_check")
                    .getString(),
                "ok");
    }
  }
  EXPECT_GT(named, 80);
}

TEST(DamageTest, UpgradeGivesNoChecksumToARowThatIsAlreadyDamaged) {
  const TemporaryDirectory directory;
  Sql(directory / "db", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
      .connection()
      .exec(Must(ReadWholeFile(FOREWARN_DATABASES_DIR "/version1.sql")) +
            "UPDATE samples SET numbers = zeroblob(8)");
  Must(Must(Database::Open(directory / "db"))->Read([](Sql& sql) {
    EXPECT_TRUE(FindSample(sql, 1, "s").value().damaged());
    std::optional<v1::StoredSample> before;
    ScanSampleChanges(sql, 1, "s", 0, [&](int, v1::SampleChange& change) {
      before = change.before();
      return true;
    });
    EXPECT_EQ(before.value().sample().label(), "good");
    // Stored files depend on how this is computed.
    EXPECT_EQ(sql.connection().execAndGet("SELECT checksum FROM sample_changes").getInt64(),
              1746269003016932231);
    return absl::OkStatus();
  }));
}

TEST(LogTest, OpenReadStopsOrdinaryWritesAtTheLimitUntilItEnds) {
  const TemporaryDirectory directory;
  const std::unique_ptr<Database> database = Must(Database::Open(directory / "db"));
  int count = 0;
  const auto add_station = [&](Sql& sql) {
    InsertStation(sql, std::to_string(++count), ToyFeatures(), {});
    return absl::OkStatus();
  };
  constexpr uint64_t kUsual = 100'000;
  constexpr uint64_t kMost = 500'000;
  Sql reader(directory / "db", SQLite::OPEN_READONLY);
  reader.connection().exec("BEGIN; SELECT * FROM stations");
  while (database->Maintain(kUsual, kMost) <= kMost) Must(database->Write(add_station));
  EXPECT_TRUE(
      Fails(database->Write(add_station), Code::kResourceExhausted, "read of the database"));
  EXPECT_TRUE(database->WriteUrgently(add_station).ok());
  reader.Run("COMMIT");
  EXPECT_EQ(database->Maintain(kUsual, kMost), 0U);
  EXPECT_TRUE(database->Write(add_station).ok());
  EXPECT_EQ(CountStations(reader), count);
}

}  // namespace
}  // namespace forewarn
