#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "client/files/data_file.h"
#include "forewarn/v1/station.pb.h"

namespace forewarn::cli {

using LinesById = absl::flat_hash_map<std::string, int>;

// A file's samples, ready for a station or a Table.
struct Input {
  std::vector<v1::Feature> features;
  // In the order that OrderRows gives, cut to --first.
  std::vector<v1::Sample> samples;
  LinesById lines;
  std::vector<RejectedRow> rejected;
  std::vector<std::string> labels;
};

// Reads a file and tells the user how. `station` is the one that the file is for, if any: empty
// while it does not exist yet.
absl::StatusOr<Input> LoadInput(const std::string& path, const Arguments& arguments,
                                const v1::Station* station = nullptr);

// Lists rows on standard error, or the first few of many.
void TellRejected(const std::vector<RejectedRow>& rows);

// The one of the labels that differs at most in letter case; null if there is none.
template <typename Labels>
const std::string* FindLabel(const Labels& labels, const std::string& typed) {
  const std::string* found = nullptr;
  for (const std::string& label : labels) {
    if (label == typed) return &label;
    if (found == nullptr && LabelKey(label) == LabelKey(typed)) found = &label;
  }
  return found;
}

// Gives the good label the spelling that it has at the station or among `labels`. Fails if neither
// has it.
absl::Status SpellGoodLabel(const v1::Station& station, std::vector<std::string> labels,
                            v1::Settings& settings);

// The file's name without folders and extensions, fit to name a station or a data set.
std::string NameAfterFile(const std::string& path);

// How many threads to compute with.
int ThreadCount(const Arguments& arguments);

}  // namespace forewarn::cli
