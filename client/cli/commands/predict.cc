#include <fmt/core.h>

#include <span>
#include <string>
#include <utility>

#include "client/cli/batches.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "client/cli/shared_options.h"
#include "client/views/classifier_text.h"
#include "common/invalid.h"
#include "common/number_format.h"

namespace forewarn::cli {
namespace {

struct PredictOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    AddFile(list, file);
    AddLearner(list, learner);
    AddReadingOptions(list, file.reading);
  }

  std::string station;
  FileOptions file;
  std::string learner;
};

// Fails with ABORTED if the station gets another classifier before the last row.
absl::StatusOr<v1::PredictResponse> PredictWithOneClassifier(const Client& client,
                                                             const PredictOptions& options,
                                                             const Input& input) {
  Progress progress("Predicting", std::ssize(input.waiting));
  v1::PredictRequest request;
  *request.mutable_batch() = EmptyBatch(options.station, input.features);
  request.set_learner(options.learner);
  v1::PredictResponse all;
  for (std::span rest(input.waiting); !rest.empty(); progress.Update(all.predictions_size())) {
    const auto rows = rest.first(BatchSize(rest));
    rest = rest.subspan(rows.size());
    request.mutable_batch()->mutable_samples()->Assign(rows.begin(), rows.end());
    request.set_newest(!all.has_promise());
    FOREWARN_ASSIGN_OR_RETURN(const v1::PredictResponse part, client.Call(request));
    if (part.outdated() ||
        (all.has_promise() && part.promise().sample_count() != all.promise().sample_count()) ||
        (all.has_promise() && part.promise().revision() != all.promise().revision())) {
      return absl::AbortedError(
          "the station keeps changing its classifier; try again, or with fewer rows");
    }
    all.MergeFrom(part);
    *all.mutable_promise() = part.promise();
  }
  return all;
}

views::Listing ListPredictions(const v1::PredictResponse& response) {
  const bool has_good = response.predictions(0).has_good_score();
  views::Listing listing = {{"Row", "Label", "Score"}, "llr", {}};
  if (has_good) {
    listing.headings.emplace_back("Good score");
    listing.alignment += 'r';
  }
  for (const v1::Prediction& prediction : response.predictions()) {
    listing.rows.push_back(
        {prediction.id(), prediction.label(), fmt::format("{:.4f}", prediction.score())});
    if (has_good) listing.rows.back().emplace_back(fmt::format("{:.4f}", prediction.good_score()));
  }
  return listing;
}

absl::Status Predict(const Context& context, const PredictOptions& options) {
  constexpr int kTries = 3;
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(options.station));
  FOREWARN_ASSIGN_OR_RETURN(Input input, LoadUnlabelled(options.file, station));
  NameRowsByLine(input);
  FOREWARN_RETURN_IF_ERROR(client.WaitForVerdict(options.station).status());
  absl::StatusOr<v1::PredictResponse> response = absl::AbortedError("");
  for (int tries = 0; tries < kTries && absl::IsAborted(response.status()); ++tries) {
    response = PredictWithOneClassifier(client, options, input);
  }
  FOREWARN_RETURN_IF_ERROR(response.status());
  Tell(views::DescribePromise(response->promise()));
  PrintResult(context, *response,
              context.json ? "" : StandardOutput().Table(ListPredictions(*response)));
  if (input.rejected.empty()) return absl::OkStatus();
  return Invalid("{} no prediction", Counted(input.rejected.size(), "row has", "rows have"));
}

}  // namespace

Command PredictCommand() {
  return {.name = "predict",
          .summary = "Label a file's rows with the station's classifier",
          .details =
              "That is the recommended learner at its threshold, trained on the samples of the "
              "newest checkpoint. The file needs no labels. The exit code is 1 if a row cannot be "
              "read.",
          .example = "predict line1 new_parts.csv --id serial",
          .define = Runs(Predict)};
}

}  // namespace forewarn::cli
