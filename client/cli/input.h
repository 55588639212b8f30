#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "client/files/data_file.h"
#include "client/files/infer/labels.h"
#include "forewarn/v1/station.pb.h"

namespace forewarn::cli {

using LinesById = absl::flat_hash_map<std::string, int>;

// Which file to read, how, and which of its rows to use in which order.
struct FileOptions {
  std::string path;
  ReadOptions reading;
  // Unset for a command that has no --shuffle, since the rows' order does not matter to it.
  std::optional<bool> shuffle = std::nullopt;
  std::optional<int> first = std::nullopt;
  // If set, every row has it.
  v1::Origin origin = v1::ORIGIN_UNSPECIFIED;
  // If set, only the rows from this line on have the origin, which defaults to picked.
  std::optional<int> picked_from = std::nullopt;
  // The rows are as the line made them, whatever their labels look like.
  bool keep_order = false;
};

// A file's samples, ready for a station or a Table.
struct Input {
  std::vector<v1::Feature> features;
  // As in DataFile.
  size_t added_feature_count = 0;
  bool has_ids = false;
  v1::ColumnMapping mapping;
  // In the order that OrderRows gives, cut to --first.
  std::vector<v1::Sample> samples;
  // The rows that have no label yet, in the file's order.
  std::vector<v1::Sample> waiting;
  // Of the samples and the waiting rows.
  LinesById lines;
  std::vector<RejectedRow> rejected;
  std::vector<std::string> labels;
  // What the user was told about how the file was read, line by line.
  std::vector<std::string> reading;

  // 0 if the file has no such sample.
  int LineOf(const std::string& id) const {
    const auto found = lines.find(id);
    return found == lines.end() ? 0 : found->second;
  }
};

// Reads a file and tells the user how it was read. `seed` is for --shuffle. `station` is the one
// that the file is for, if any; it is an empty message if that station does not exist yet.
absl::StatusOr<Input> LoadInput(const FileOptions& options, uint64_t seed = 0,
                                const v1::Station* station = nullptr);

// The same for a file that is to be stored, with these settings, at a station that may not exist
// yet.
absl::StatusOr<Input> LoadInputToStore(FileOptions options, const v1::Settings& settings,
                                       const v1::Station& station);

// The same for rows that a station's classifier is to judge. All of them are in `waiting`, whether
// or not the file has labels.
absl::StatusOr<Input> LoadUnlabelled(FileOptions options, const v1::Station& station);

// Replaces derived IDs, which are in no file, with the likes of "line 7". It is for rows that no
// station keeps, so that their IDs cannot be looked up.
void NameRowsByLine(Input& input);

// Lists rows on standard error, or the first few of many.
void TellRejected(const std::vector<RejectedRow>& rows);

// The label that is spelled as typed, or else the first with the same LabelKey, or else null.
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

}  // namespace forewarn::cli
