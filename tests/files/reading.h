#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "common/random.h"
#include "tests/files/as_file.h"

namespace forewarn {

inline DataFile Read(const std::string& text, const ReadOptions& options = {}) {
  absl::StatusOr<DataFile> file = ReadAsFile(text, options);
  EXPECT_TRUE(file.ok()) << file.status() << "\n" << text.substr(0, 300);
  return file.value_or(DataFile());
}

// Checks that the text is refused with a message that has all the phrases.
inline void ExpectRefusal(const std::string& text, const std::vector<std::string>& phrases,
                          const ReadOptions& options = {}) {
  const std::string message(ReadAsFile(text, options).status().message());
  for (const std::string& phrase : phrases) {
    EXPECT_NE(message.find(phrase), std::string::npos) << phrase << " is not in: " << message;
  }
}

// "width mode:nominal".
inline std::string FeatureList(const DataFile& file) {
  std::vector<std::string> names;
  names.reserve(file.features.size());
  for (const v1::Feature& feature : file.features) {
    names.push_back(feature.name() +
                    (feature.type() == v1::FEATURE_TYPE_NOMINAL ? ":nominal" : ""));
  }
  return fmt::to_string(fmt::join(names, " "));
}

// Each sample as "numbers|categories|label".
inline std::vector<std::string> Contents(const DataFile& file) {
  std::vector<std::string> contents;
  contents.reserve(file.samples.size());
  for (const v1::Sample& sample : file.samples) {
    contents.push_back(fmt::format("{}|{}|{}", fmt::join(sample.numbers(), " "),
                                   fmt::join(sample.categories(), " "), sample.label()));
  }
  return contents;
}

inline std::vector<std::string> Ids(const DataFile& file) {
  std::vector<std::string> ids;
  ids.reserve(file.samples.size());
  for (const v1::Sample& sample : file.samples) ids.push_back(sample.id());
  return ids;
}

inline uint32_t Draw(int row, uint32_t bound) { return Random(row).Below(bound); }

inline const char* OkOrBad(int row) { return Draw(row + 999, 3) == 0 ? "bad" : "ok"; }

inline std::string WithRows(const std::string& header, const std::function<std::string(int)>& row) {
  std::string text = header;
  for (int i = 0; i < 200; ++i) text += row(i) + "\n";
  return text;
}

// A file with the columns width and label, after a first column of the caller's.
inline std::string WithColumn(const std::string& name, const std::function<std::string(int)>& cell,
                              int rows = 200) {
  std::string text = name + ",width,label\n";
  for (int i = 0; i < rows; ++i) {
    text += fmt::format("{},{}.5,{}\n", cell(i), i * 7 % 13, i % 3 == 0 ? "bad" : "ok");
  }
  return text;
}

}  // namespace forewarn
