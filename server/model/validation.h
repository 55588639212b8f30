#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "forewarn/v1/classifier.pb.h"
#include "server/model/classifier.h"

namespace forewarn {

struct ValidationOptions {
  // Those of the samples' IDs that the station stores or has ranked.
  absl::flat_hash_set<std::string> stored_ids;
  bool skip_seen = false;
  Effort effort;
};

// Counts the classifier's mistakes on the samples, part by part, and holds their exact bounds
// against its limits. The samples have the station's columns and labels as stored, and must pass
// CheckSample. Fails with ALREADY_EXISTS if the station has seen any, unless those are skipped.
absl::StatusOr<v1::ValidateResponse> Validate(const Classifier& classifier,
                                              std::vector<v1::Sample> samples,
                                              const ValidationOptions& options);

}  // namespace forewarn
