#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/parse/read_options.h"
#include "forewarn/v1/sample.pb.h"

// Samples from a file. parse/ cuts the text into a table of cells, and infer/ then works out what
// each column is for.
namespace forewarn {

// A column that is neither a feature nor the label.
struct SetAsideColumn {
  std::string name;
  // A few words, such as "row numbers".
  std::string reason;
};

struct DataFile {
  std::vector<v1::Feature> features;
  // How many of the last features are new to the station, or have a new type.
  size_t added_feature_count = 0;
  // In the file's order: each has an ID, a label, a value for each feature and none infinite.
  std::vector<v1::Sample> samples;
  // The line that each sample starts on, from 1.
  std::vector<int> lines;
  // The rows that have no label yet, and their lines. Their IDs differ from the samples'.
  std::vector<v1::Sample> waiting;
  std::vector<int> waiting_lines;
  std::vector<RejectedRow> rejected;
  // Written by `forewarn export`, so its order is the one in which the samples arrived.
  bool exported = false;
  // Whether the IDs come from a column, and are not derived.
  bool has_ids = false;
  // A column of times shows that the samples are in the order of time.
  bool in_time_order = false;
  // For the station to store. It has no columns if nothing is known.
  v1::ColumnMapping mapping;

  // How the file was read, for the user to check.
  std::string format;
  std::string label_column;
  std::vector<SetAsideColumn> set_aside;
  std::vector<std::string> notes;
};

// Reads delimited text, ARFF or an .xlsx workbook, gzipped or not; the path "-" is standard input.
// Whatever is ambiguous or broken fails the whole file, with the line, the column and the option
// that settles it.
absl::StatusOr<DataFile> ReadDataFile(const std::string& path, const ReadOptions& options = {});

}  // namespace forewarn
