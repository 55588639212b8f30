#include "server/stations/api/added_features.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "server/stations/ingest/late_features.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

// The names of the numeric features that become nominal, by their place among a sample's numbers.
// The last comes first, so that they can be erased in turn.
using RetypedFeatures = std::map<int, std::string, std::greater<>>;

absl::Status TypeIsFixed(const std::string& name) {
  return Invalid("the station has the feature {} with another type, which cannot change",
                 Quoted(name));
}

absl::Status CheckHaveNoValues(Sql& sql, int station_id, const RetypedFeatures& retyped) {
  absl::Status status;
  if (retyped.empty()) return status;
  ScanSamples(sql, station_id, 1, [&](v1::StoredSample& stored) {
    const v1::Sample& sample = stored.sample();
    for (const auto& [place, name] : retyped) {
      if (place < sample.numbers_size() && !std::isnan(sample.numbers(place)))
        status = TypeIsFixed(name);
    }
    return status.ok();
  });
  return status;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> AddFeatures(Sql& sql, const StationRow& station,
                                                     const v1::UpdateStationRequest& request) {
  std::vector<std::string> added;
  if (request.add_features().empty()) return added;
  const std::vector<v1::Feature> wanted(request.add_features().begin(),
                                        request.add_features().end());
  FOREWARN_RETURN_IF_ERROR(CheckFeatures(wanted));
  std::vector<v1::Feature> features = ReadFeatures(sql, station.id);
  const std::vector<std::string> numeric = Columns::Of(features).numeric;
  RetypedFeatures retyped;
  for (const v1::Feature& feature : wanted) {
    const auto known = std::ranges::find(features, feature.name(), &v1::Feature::name);
    if (known != features.end()) {
      if (known->type() == feature.type()) continue;
      if (!known->late() || known->type() != v1::FEATURE_TYPE_NUMERIC)
        return TypeIsFixed(feature.name());
      retyped.emplace(std::ranges::find(numeric, feature.name()) - numeric.begin(), feature.name());
      features.erase(known);
    }
    features.emplace_back(feature).set_late(true);
    added.push_back(feature.name());
  }
  if (added.empty()) return added;
  FOREWARN_RETURN_IF_ERROR(CheckFeatures(features));
  if (const int most = StationCapacity(features.size()); station.stored_sample_count > most) {
    return Invalid("a station with {} features holds at most {} samples", features.size(), most);
  }
  FOREWARN_RETURN_IF_ERROR(CheckHaveNoValues(sql, station.id, retyped));

  SaveFeatures(sql, station.id, features);
  const LateFeatures late(features);
  ReshapeSamples(sql, station.id, [&](v1::Sample& sample) {
    auto& numbers = *sample.mutable_numbers();
    for (const auto& [place, name] : retyped) {
      if (place < numbers.size()) numbers.erase(numbers.begin() + place);
    }
    late.Pad(sample);
  });
  return added;
}

}  // namespace forewarn
