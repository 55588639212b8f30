// The history of corrections.

#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "forewarn/v1/ingest.pb.h"

namespace forewarn {

class Sql;

// Gives the sample in change.before new content, and adds the change to the history.
void ChangeSample(Sql& sql, int station_id, const v1::SampleChange& change,
                  const v1::Sample& content);

// Visits the changes numbered above `after`, of one sample or with an empty ID of all, until
// `visit` gives false.
void ScanSampleChanges(Sql& sql, int station_id, const std::string& sample_id, int after,
                       absl::FunctionRef<bool(int number, v1::SampleChange&)> visit);

// What the changes to one sample come to.
struct LabelHistory {
  int position = 0;
  std::string id;
  std::string first_label;
  v1::Origin first_origin = v1::ORIGIN_UNSPECIFIED;
  // Empty if it is retracted or picked, and so does not test.
  std::string last_label;
  // How many samples the station had stored when it was last relabelled, retracted or restored.
  int stored_sample_count = 0;
};

// The samples from one position up to another that the changes up to this number relabelled or
// retracted, by position.
std::vector<LabelHistory> ReadLabelHistories(Sql& sql, int station_id, int first_position,
                                             int end_position, int last_change);

// The number of the station's last change; 0 if there is none.
int LastSampleChange(Sql& sql, int station_id);

}  // namespace forewarn
