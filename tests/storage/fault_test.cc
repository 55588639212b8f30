#include <deque>

#include "storage/database.h"
#include "storage/samples.h"
#include "storage/sql.h"
#include "tests/service/fixture.h"
#include "tests/storage/faulty_disk.h"

namespace forewarn {
namespace {

constexpr int kBatchSize = 5;

class FaultTest : public testing::Test {
 protected:
  void Create() {
    database = Must(Database::Open(directory / "db"));
    Must(database->Write([](Sql& sql) {
      InsertStation(sql, "line", ToyFeatures(), {});
      // The log is folded into the file every few commits, so that faults hit that too.
      sql.connection().exec("PRAGMA wal_autocheckpoint = 20");
      return absl::OkStatus();
    }));
  }

  absl::Status StoreNext() {
    absl::Status status = database->Write([&](Sql& sql) {
      for (int i = acked; i < acked + kBatchSize; ++i) InsertSample(sql, 1, i + 1, samples[i]);
      return absl::OkStatus();
    });
    if (status.ok()) acked += kBatchSize;
    return status;
  }

  // Checks that it holds whole batches from the start, and gives the number of samples.
  int Survivors(Database& survivor) {
    Samples found;
    Must(survivor.Read([&](Sql& sql) {
      EXPECT_EQ(sql.connection().execAndGet("PRAGMA integrity_check").getString(), "ok");
      ScanSamples(sql, 1, 1, [&](v1::StoredSample& stored) {
        found.push_back(stored.sample());
        return true;
      });
      return absl::OkStatus();
    }));
    EXPECT_EQ(found.size() % kBatchSize, 0U);
    EXPECT_EQ(Bytes(found), Bytes(Slice(samples, 0, found.size())));
    return static_cast<int>(found.size());
  }

  // Gives the number of power cuts that lost an acked sample.
  int CutPowerOften(bool honest) {
    std::deque<std::pair<TemporaryDirectory, int>> cuts;
    {
      FaultyDisk disk;
      disk.before = [&](FaultyDisk::Operation operation) {
        if (random() % (operation == FaultyDisk::Operation::kSync ? 2 : 25) == 0) {
          disk.CutPower(cuts.emplace_back().first.path(), random);
          cuts.back().second = acked;
        }
        return SQLITE_OK;
      };
      Create();
      disk.honest = honest;
      while (acked < 150) Must(StoreNext());
      database.reset();
    }
    EXPECT_GT(cuts.size(), 30U);
    int losses = 0;
    for (const auto& [cut, acked_then] : cuts) {
      const auto reopened = Database::Open(cut / "db");
      EXPECT_TRUE(reopened.ok() || !honest) << reopened.status();
      if (!honest && losses > 0) break;
      losses += !reopened.ok() || Survivors(**reopened) < acked_then ? 1 : 0;
    }
    return losses;
  }

  TemporaryDirectory directory;
  const Samples samples = ToySamples(400);
  std::mt19937 random{5};
  std::unique_ptr<Database> database;
  int acked = 0;
};

TEST_F(FaultTest, PowerCutsLoseNoCommit) { EXPECT_EQ(CutPowerOften(/*honest=*/true), 0); }

// Shows that the test above can fail.
TEST_F(FaultTest, DiskThatDoesNotSyncLosesCommits) {
  EXPECT_GT(CutPowerOften(/*honest=*/false), 0);
}

TEST_F(FaultTest, FailedWritesAndSyncsChangeNothing) {
  FaultyDisk disk;
  Create();
  disk.before = [&](FaultyDisk::Operation operation) {
    if (operation == FaultyDisk::Operation::kSync) {
      return random() % 4 == 0 ? SQLITE_IOERR_FSYNC : SQLITE_OK;
    }
    return random() % 30 == 0 ? SQLITE_IOERR_WRITE : SQLITE_OK;
  };
  int failures = 0;
  while (acked < 300) {
    const absl::Status status = StoreNext();
    if (status.ok()) continue;
    ++failures;
    EXPECT_TRUE(Fails(status, Code::kUnavailable));
    EXPECT_EQ(Survivors(*database), acked);
  }
  EXPECT_GT(failures, 10);
  const TemporaryDirectory cut;
  disk.CutPower(cut.path(), random);
  database.reset();
  disk.before = [](FaultyDisk::Operation) { return SQLITE_OK; };
  EXPECT_EQ(Survivors(*Must(Database::Open(cut / "db"))), acked);
}

TEST_F(FaultTest, FullDiskRefusesWritesServesReadsAndRecovers) {
  FaultyDisk disk;
  Create();
  Must(StoreNext());
  disk.before = [](FaultyDisk::Operation) { return SQLITE_FULL; };
  EXPECT_TRUE(Fails(StoreNext(), Code::kResourceExhausted, "disk is full"));
  EXPECT_EQ(Survivors(*database), kBatchSize);
  disk.before = [](FaultyDisk::Operation) { return SQLITE_OK; };
  Must(StoreNext());
  EXPECT_EQ(Survivors(*database), 2 * kBatchSize);
  database.reset();
}

}  // namespace
}  // namespace forewarn
