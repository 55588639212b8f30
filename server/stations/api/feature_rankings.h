#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <tuple>
#include <utility>

#include "absl/status/status.h"
#include "common/mutex.h"
#include "forewarn/v1/station.pb.h"

namespace forewarn {

struct Backend;

// Ranks a station's features on request, and keeps each station's last ranking. Thread-safe.
class FeatureRankings {
 public:
  // service.proto has the contract of RankFeatures.
  absl::Status Get(Backend& backend, const std::string& station, v1::RankFeaturesResponse& response,
                   const std::stop_token& stop);

 private:
  // The station's revision, and the size and recommended learner of its verdict.
  using Basis = std::tuple<int, int, std::string>;

  Mutex mutex_;
  // By station ID.
  std::map<int, std::pair<Basis, v1::FeatureRanking>> last_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
