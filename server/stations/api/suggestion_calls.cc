#include "server/stations/api/suggestion_calls.h"

#include <algorithm>
#include <string>
#include <vector>

#include "common/invalid.h"
#include "common/number_format.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "server/model/suggester.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/classifier_calls.h"
#include "server/stations/api/requests.h"
#include "server/stations/api/station_calls.h"
#include "server/stations/api/station_classifier.h"
#include "storage/ranked_ids.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

// The picks keep away from the latest samples, up to this many and this many values.
constexpr int kMostComparedSamples = 2'500;
constexpr int kMostComparedValues = 1'000'000;

// A commit of this many IDs keeps no ack waiting for long.
constexpr size_t kIdsPerCommit = 10'000;

absl::Status CheckWaitingRow(const Columns& columns, const v1::Sample& sample) {
  if (sample.id().empty()) return Invalid("it has no ID");
  FOREWARN_RETURN_IF_ERROR(CheckText("the part", sample.part()));
  return CheckValues(columns, sample);
}

absl::StatusOr<Suggester::Options> OptionsFor(const v1::Station& station,
                                              const Classifier& classifier, int count) {
  const int most = std::min(kMaxSuggestions, kMaxSuggestedValues / station.features_size());
  if (count < 0 || count > most) return Invalid("count must be from 1 to {}", Count(most));
  Suggester::Options options;
  options.count = count > 0 ? count : kDefaultSuggestions;
  options.labelled_count = station.sample_count();
  if (station.settings().has_max_escape()) options.good_class = classifier.good_class();
  options.draws_first =
      !options.good_class && std::ranges::any_of(station.checkpoints(), PicksWouldMislead);
  return options;
}

// One call's ranking, which takes the waiting parts batch by batch.
class Ranking {
 public:
  Ranking(Backend& backend, std::string station, const StationClassifier& found,
          const Suggester::Options& options)
      : backend_(backend), station_(std::move(station)), found_(found), suggester_(options) {}

  absl::Status Add(const v1::Batch& batch) {
    if (batch.station() != station_) return Invalid("a call for suggestions serves one station");
    offered_count_ += batch.samples_size();
    if (offered_count_ > kMaxWaitingParts) {
      return Invalid("there are more than {} waiting parts, which is the limit",
                     Count(kMaxWaitingParts));
    }
    std::vector<v1::Sample> parts;
    FOREWARN_RETURN_IF_ERROR(AppendRows(found_.features, batch, CheckWaitingRow, parts));
    FOREWARN_RETURN_IF_ERROR(Read([&](Sql& sql, const StationRow& row) {
      known_count_ += std::erase_if(parts, [&](const v1::Sample& part) {
        return FindSample(sql, row.id, part.id()).has_value();
      });
    }));
    for (const v1::Sample& part : parts) {
      if (IsKeptForTesting(part)) suggester_.OfferForDrawing(part);
    }
    std::erase_if(parts, IsKeptForTesting);

    const Predictions predictions =
        found_.classifier->Predict(parts, {.threads = backend_.scheduling.threads, .stop = {}});
    const size_t width = found_.classifier->labels().size();
    for (size_t i = 0; i < parts.size(); ++i) {
      suggester_.OfferForPicking(parts[i], std::span(predictions.scores).subspan(i * width, width));
      ranked_ids_.push_back(HashId(parts[i].id()));
    }
    return absl::OkStatus();
  }

  absl::Status Finish(v1::SuggestSamplesResponse& response) {
    std::vector<v1::Sample> labelled;
    FOREWARN_RETURN_IF_ERROR(
        Read([&](Sql& sql, const StationRow& row) { labelled = LatestSamples(sql, row); }));
    for (const Suggester::Choice& choice :
         suggester_.Choose(found_.classifier->coder(), labelled)) {
      v1::Suggestion& suggestion = *response.add_suggestions();
      suggestion.set_id(choice.part.id());
      suggestion.set_picked(choice.picked);
    }
    response.set_known_count(known_count_);
    return RememberRankedIds();
  }

 private:
  template <typename Reader>
  absl::Status Read(Reader read) {
    return backend_.database->ReadInBackground([&](Sql& sql) -> absl::Status {
      FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, station_));
      read(sql, row);
      return absl::OkStatus();
    });
  }

  std::vector<v1::Sample> LatestSamples(Sql& sql, const StationRow& row) const {
    const Columns columns = Columns::Of(found_.features);
    const int count =
        std::min<int>(kMostComparedSamples, kMostComparedValues / found_.features.size());
    std::vector<v1::Sample> samples;
    ScanSamples(sql, row.id, std::max(row.baseline_position, row.stored_sample_count - count + 1),
                [&](v1::StoredSample& stored) {
                  if (!stored.retracted() && CheckValues(columns, stored.sample()).ok()) {
                    samples.push_back(std::move(*stored.mutable_sample()));
                  }
                  return true;
                });
    return samples;
  }

  absl::Status RememberRankedIds() {
    // In order, each commit touches few pages.
    std::ranges::sort(ranked_ids_);
    for (std::span<const int64_t> rest = ranked_ids_; !rest.empty();) {
      const auto some = rest.first(std::min(rest.size(), kIdsPerCommit));
      rest = rest.subspan(some.size());
      FOREWARN_RETURN_IF_ERROR(backend_.database->Write([&](Sql& sql) -> absl::Status {
        FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, station_));
        InsertRankedIds(sql, row.id, some);
        return absl::OkStatus();
      }));
    }
    return absl::OkStatus();
  }

  Backend& backend_;
  const std::string station_;
  const StationClassifier& found_;
  Suggester suggester_;
  std::vector<int64_t> ranked_ids_;
  int offered_count_ = 0;
  int known_count_ = 0;
};

}  // namespace

absl::Status SuggestSamples(Backend& backend, v1::SuggestSamplesRequest request,
                            absl::FunctionRef<bool(v1::SuggestSamplesRequest&)> read,
                            v1::SuggestSamplesResponse& response,
                            absl::FunctionRef<bool()> abandoned) {
  const std::string name = request.batch().station();
  FOREWARN_ASSIGN_OR_RETURN(const StationClassifier found,
                            GetClassifier(backend, {name, kPickingLearners}, abandoned));
  v1::Station station;
  FOREWARN_RETURN_IF_ERROR(GetStation(backend, name, station));
  FOREWARN_ASSIGN_OR_RETURN(const Suggester::Options options,
                            OptionsFor(station, *found.classifier, request.count()));
  Ranking ranking(backend, name, found, options);
  FOREWARN_RETURN_IF_ERROR(ForEachRequest(
      std::move(request), read,
      [&](const v1::SuggestSamplesRequest& next) { return ranking.Add(next.batch()); }));
  if (abandoned()) return absl::CancelledError("cancelled");
  return ranking.Finish(response);
}

}  // namespace forewarn
