#include "client/cli/suggestions.h"

#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "client/cli/batches.h"
#include "client/cli/progress.h"
#include "client/files/export_writer.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "proto/limits.h"

namespace forewarn::cli {

void AddSuggestionCount(OptionList& list, std::optional<int>& count) {
  list.AddCount("--count", Into(count), "How many rows to suggest. Default: 100", 1,
                kMaxSuggestions);
}

absl::StatusOr<Suggested> Suggest(const Client& client, const std::string& station,
                                  std::optional<int> count, Input& input) {
  if (input.waiting.empty()) return Invalid("no row is waiting for a label");
  if (input.waiting.size() > kMaxWaitingParts) {
    return Invalid("{} rows are waiting, and the limit is {}", Count(input.waiting.size()),
                   Count(kMaxWaitingParts));
  }
  const Progress progress("Ranking");
  std::vector<v1::SuggestSamplesRequest> requests =
      InBatches<v1::SuggestSamplesRequest>(station, input.features, input.waiting);
  requests.front().set_count(count.value_or(0));
  Suggested suggested;
  FOREWARN_ASSIGN_OR_RETURN(suggested.response, client.Call(requests));

  absl::flat_hash_map<std::string, int> places;
  for (const v1::Suggestion& suggestion : suggested.response.suggestions()) {
    places.emplace(suggestion.id(), places.size());
  }
  suggested.rows.resize(places.size());
  for (const v1::SuggestSamplesRequest& request : requests) {
    for (const v1::Sample& row : request.batch().samples()) {
      const auto place = places.find(row.id());
      if (place == places.end()) continue;
      const bool picked = suggested.response.suggestions(place->second).picked();
      (suggested.rows[place->second] = row)
          .set_origin(picked ? v1::ORIGIN_PICKED : v1::ORIGIN_UNSPECIFIED);
    }
  }
  return suggested;
}

std::string SheetToLabel(const Input& input, const Suggested& suggested) {
  std::string csv;
  AppendExportHeader(input.features, csv, /*with_origin=*/true);
  for (const v1::Sample& row : suggested.rows)
    AppendExportRow(input.features, row, csv, /*with_origin=*/true);
  return csv;
}

}  // namespace forewarn::cli
