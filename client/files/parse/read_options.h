#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "forewarn/v1/column_mapping.pb.h"
#include "forewarn/v1/sample.pb.h"

namespace forewarn {

// Among the `unlabelled`, this stands for a blank label.
inline constexpr char kBlank[] = "blank";

// What the user says about a file. Whatever is left unset is inferred. A column is given by its
// name, in any letter case, or by its number from 1. Several are given as a range such as "28-34".
struct ReadOptions {
  // The label's column, or the columns of a one-hot label. Default: the last.
  std::vector<std::string> label;
  // Instead of a label, columns of counts: a part is good if all are 0.
  std::vector<std::string> defect_counts;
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

  // Labels that stand for "not labelled yet", and texts that are classes whatever they look like.
  std::vector<std::string> unlabelled;
  std::vector<std::string> classes;
  // The label of rows whose label is blank.
  std::string blank_label;
  // The label of good parts, if it is known.
  std::string good_label;

  // A workbook's sheet, by its name or its number from 1.
  std::string sheet;
  // Any name that iconv knows.
  std::string encoding = "UTF-8";
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;
  std::optional<bool> header;
  // Rejects rows with too few or too many cells, instead of the whole file.
  bool skip_ragged = false;
  // The most rows that the file's station can hold. A file with far more is not read to its end.
  size_t max_rows = SIZE_MAX;

  // The features of the station that the file is for, if it exists. The result then has
  // exactly these, in this order, unless `adds_features` is set.
  std::vector<v1::Feature> station_features;
  // Those of them that it does not learn from. A file that is not to be stored may lack them.
  std::vector<std::string> station_ignored;
  // The station's labels. One that differs only in letter case takes the station's spelling.
  std::vector<std::string> station_labels;
  // How the station's files were read. It settles what the options and the file leave open.
  v1::ColumnMapping station_mapping;
  // Whether the file is for storing. Its new columns then become features, and it may lack late
  // ones.
  bool adds_features = false;
  // Whether only the station's features are wanted. Every row then waits, even one that repeats
  // an ID, and the file needs no label column.
  bool without_labels = false;
};

// A row that cannot be a sample. The other rows do not depend on it.
struct RejectedRow {
  int line = 0;
  // Empty unless the file has an ID column.
  std::string id;
  std::string reason;
};

}  // namespace forewarn
