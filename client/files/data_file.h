#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/sample.pb.h"

namespace forewarn {

// Settles what a file leaves open; the defaults work out the rest. A column is given by its name,
// in any letter case, or by its number from 1. Several are given as a range such as "28-34".
struct ReadOptions {
  // The label's column, or the columns of a one-hot label. Default: the last.
  std::vector<std::string> label;
  // Columns that fill a sample's other fields and are not learned from.
  std::string id;
  std::string part;
  std::string operator_name;
  std::string lot;
  // Columns that are left out, and columns that are features of a given type whatever they hold.
  std::vector<std::string> ignore;
  std::vector<std::string> numeric;
  std::vector<std::string> nominal;
  // Further texts that stand for a missing value.
  std::vector<std::string> missing;

  // Any name that iconv knows.
  std::string encoding = "UTF-8";
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;
  std::optional<bool> header;
  // Rejects rows with too few or too many cells, instead of the whole file.
  bool skip_ragged = false;
  // The most rows that the file's station can hold. A file with far more is not read to its end.
  size_t max_rows = SIZE_MAX;

  // The frozen features of the station that the file is for, if it exists. The result then has
  // exactly these, in this order.
  std::vector<v1::Feature> station_features;
  // The station's labels. One that differs only in letter case takes the station's spelling.
  std::vector<std::string> station_labels;
};

// A row that cannot be a sample. The other rows do not depend on it.
struct RejectedRow {
  int line = 0;
  // Empty unless the file has an ID column.
  std::string id;
  std::string reason;
};

// A column that is neither a feature nor the label.
struct SetAsideColumn {
  std::string name;
  // A few words, such as "row numbers".
  std::string reason;
};

struct DataFile {
  std::vector<v1::Feature> features;
  // In the file's order: each has an ID, a label, a value for each feature and none infinite.
  std::vector<v1::Sample> samples;
  // The line that each sample starts on, from 1.
  std::vector<int> lines;
  std::vector<RejectedRow> rejected;
  // Written by `forewarn export`, so its order is the one in which the samples arrived.
  bool exported = false;

  // How the file was read, for its owner to check.
  std::string format;
  std::string label_column;
  std::vector<SetAsideColumn> set_aside;
  std::vector<std::string> notes;
};

// Reads CSV, TSV or ARFF, gzipped or not; the path "-" is standard input. Whatever is ambiguous or
// broken fails the whole file, with the line, the column and the option that settles it.
absl::StatusOr<DataFile> ReadDataFile(const std::string& path, const ReadOptions& options = {});

// Whether the ID has the form of those that rows get in a file with no ID column.
bool IsDerivedId(std::string_view id);

// The form in which labels are compared: letter case, spacing, curly apostrophes and a trailing "."
// or ".0" make no difference.
std::string LabelKey(std::string_view label);

}  // namespace forewarn
