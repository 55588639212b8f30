#include "common/file.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <string>

namespace forewarn {
namespace {

class AtomicFileTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "forewarn-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder_ = name;
    path_ = folder_ / "file";
    ASSERT_TRUE(WriteWholeFile(path_, "old").ok());
  }

  void TearDown() override { std::filesystem::remove_all(folder_); }

  auto FileCount() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

  std::filesystem::path folder_;
  std::filesystem::path path_;
};

TEST_F(AtomicFileTest, ReplacesOnlyOnCommit) {
  const auto file = AtomicFile::Create(path_, kOwnerOnly).value();
  ASSERT_TRUE(file->Write("new").ok());
  EXPECT_EQ(ReadWholeFile(path_).value(), "old");
  ASSERT_TRUE(file->Commit().ok());
  EXPECT_EQ(ReadWholeFile(path_).value(), "new");
  EXPECT_EQ(std::filesystem::status(path_).permissions(), std::filesystem::perms{kOwnerOnly});
  EXPECT_EQ(FileCount(), 1);
}

TEST_F(AtomicFileTest, LeavesNothingIfAbandoned) {
  ASSERT_TRUE(AtomicFile::Create(path_, kAnyone).value()->Write("new").ok());
  EXPECT_EQ(ReadWholeFile(path_).value(), "old");
  EXPECT_EQ(FileCount(), 1);
}

TEST_F(AtomicFileTest, AnUnfinishedFileDoesNotBlockTheNext) {
  const auto unfinished = AtomicFile::Create(path_, kAnyone).value();
  ASSERT_TRUE(unfinished->Write("half").ok());
  ASSERT_TRUE(WriteWholeFile(path_, "new").ok());
  EXPECT_EQ(ReadWholeFile(path_).value(), "new");
}

TEST_F(AtomicFileTest, AFailureNamesTheFinalPath) {
  const std::filesystem::path path = folder_ / "absent" / "file";
  EXPECT_EQ(std::string{WriteWholeFile(path, "new").message()},
            "cannot write " + path.string() + ": No such file or directory");
}

}  // namespace
}  // namespace forewarn
