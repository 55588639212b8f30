#include "server/stations/api/classifier_calls.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/origin.h"
#include "proto/rules.h"
#include "server/model/onnx/onnx_file.h"
#include "server/model/validation.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/requests.h"
#include "server/stations/api/station_classifier.h"
#include "server/stations/ingest/column_order.h"
#include "storage/ranked_ids.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

std::vector<std::string> NamedOrNone(const std::string& learner) {
  if (learner.empty()) return {};
  return {learner};
}

absl::Status CheckValidationRow(const Columns& columns, const v1::Sample& sample) {
  if (IsPicked(sample.origin())) {
    return Invalid("it was picked, and only parts as the line makes them can test a classifier");
  }
  return CheckSample(columns, sample);
}

// Each answer repeats its row's ID and names a label, so the answers can outgrow the request.
absl::Status CheckAnswersFit(const Classifier& classifier, std::span<const v1::Sample> rows) {
  constexpr size_t kScoresAndFramingBytes = 32;
  size_t longest_label = 0;
  for (const std::string& label : classifier.labels()) {
    longest_label = std::max(longest_label, label.size());
  }
  size_t bytes = classifier.promise().ByteSizeLong() + kMaxTextBytes;
  for (const v1::Sample& row : rows) {
    bytes += row.id().size() + longest_label + kScoresAndFramingBytes;
  }
  if (bytes <= kMaxMessageBytes) return absl::OkStatus();
  return Invalid(
      "the answers could exceed the limit of {} MiB for a message; send fewer rows at once",
      kMaxMessageBytes >> 20);
}

// The IDs among these that the station stores or has ranked. What the picks left over is easier
// than the line.
absl::StatusOr<absl::flat_hash_set<std::string>> StoredIds(Backend& backend,
                                                           const std::string& station,
                                                           std::span<const v1::Sample> samples) {
  absl::flat_hash_set<std::string> ids;
  FOREWARN_RETURN_IF_ERROR(backend.database->ReadInBackground([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, station));
    for (const v1::Sample& sample : samples) {
      if (FindSample(sql, row.id, sample.id()) || WasRanked(sql, row.id, sample.id())) {
        ids.insert(sample.id());
      }
    }
    return absl::OkStatus();
  }));
  return ids;
}

}  // namespace

absl::Status AppendRows(std::span<const v1::Feature> features, const v1::Batch& batch,
                        RowCheck check, std::vector<v1::Sample>& rows) {
  if (batch.samples_size() > kMaxBatchSamples) {
    return Invalid("the batch has {} rows; the limit is {}", batch.samples_size(),
                   kMaxBatchSamples);
  }
  FOREWARN_ASSIGN_OR_RETURN(const ColumnOrder order, ColumnOrder::Of(features, batch));
  for (const v1::Sample& sample : batch.samples()) {
    if (const absl::Status valid = order.Arrange(check, rows.emplace_back(sample)); !valid.ok()) {
      return Invalid("row {}{}: {}", rows.size(),
                     sample.id().empty() ? "" : " (" + Quoted(sample.id()) + ")",
                     std::string{valid.message()});
    }
  }
  return absl::OkStatus();
}

absl::Status Predict(Backend& backend, const v1::PredictRequest& request,
                     v1::PredictResponse& response, absl::FunctionRef<bool()> abandoned) {
  const std::string& station = request.batch().station();
  FOREWARN_ASSIGN_OR_RETURN(
      const StationClassifier found,
      GetClassifier(backend, {station, NamedOrNone(request.learner()), request.newest()},
                    abandoned));
  std::vector<v1::Sample> rows;
  FOREWARN_RETURN_IF_ERROR(AppendRows(found.features, request.batch(), CheckValues, rows));

  const Classifier& classifier = *found.classifier;
  FOREWARN_RETURN_IF_ERROR(CheckAnswersFit(classifier, rows));
  const Predictions predictions =
      classifier.Predict(rows, {.threads = backend.scheduling.threads, .stop = {}});
  for (size_t i = 0; i < rows.size(); ++i) {
    const float* scores = &predictions.scores[i * classifier.labels().size()];
    v1::Prediction& prediction = *response.add_predictions();
    prediction.set_id(rows[i].id());
    prediction.set_label(classifier.labels()[predictions.classes[i]]);
    prediction.set_score(scores[predictions.classes[i]]);
    if (const auto good = classifier.good_class()) prediction.set_good_score(scores[*good]);
  }
  response.set_learner(classifier.promise().learner());
  *response.mutable_promise() = classifier.promise();
  response.set_outdated(found.outdated);
  return absl::OkStatus();
}

absl::Status Validate(Backend& backend, v1::ValidateRequest request,
                      absl::FunctionRef<bool(v1::ValidateRequest&)> read,
                      v1::ValidateResponse& response, absl::FunctionRef<bool()> abandoned) {
  const std::string station = request.batch().station();
  const bool skip_seen = request.skip_seen();
  FOREWARN_ASSIGN_OR_RETURN(
      const StationClassifier found,
      GetClassifier(backend, {station, NamedOrNone(request.learner())}, abandoned));
  const size_t most_rows =
      std::min<size_t>(kMaxValidationRows, kMaxValidationValues / found.features.size());
  std::vector<v1::Sample> rows;
  size_t bytes = 0;
  FOREWARN_RETURN_IF_ERROR(
      ForEachRequest(std::move(request), read, [&](const v1::ValidateRequest& next) {
        if (next.batch().station() != station) return Invalid("a validation serves one station");
        bytes += next.ByteSizeLong();
        if (rows.size() + next.batch().samples_size() > most_rows || bytes > kMaxValidationBytes) {
          return Invalid("a validation at this station takes at most {} rows and {} MiB",
                         Count(most_rows), kMaxValidationBytes >> 20);
        }
        return AppendRows(found.features, next.batch(), CheckValidationRow, rows);
      }));

  FOREWARN_ASSIGN_OR_RETURN(const auto stored_ids, StoredIds(backend, station, rows));
  FOREWARN_ASSIGN_OR_RETURN(
      response, Validate(*found.classifier, std::move(rows),
                         {.stored_ids = stored_ids,
                          .skip_seen = skip_seen,
                          .effort = {.threads = backend.scheduling.threads, .stop = {}}}));
  return absl::OkStatus();
}

absl::Status ExportModel(Backend& backend, const v1::ExportModelRequest& request,
                         absl::FunctionRef<absl::Status(const v1::ExportModelResponse&)> send,
                         absl::FunctionRef<bool()> abandoned) {
  constexpr size_t kModelChunkBytes = kMaxMessageBytes / 4;
  WantedClassifier wanted = {request.station(), OnnxLearners()};
  if (!request.learner().empty()) {
    if (std::ranges::count(wanted.learners, request.learner()) == 0) {
      return Invalid("{} cannot be saved; the learners that can are {}", Quoted(request.learner()),
                     absl::StrJoin(wanted.learners, ", "));
    }
    wanted.learners = {request.learner()};
  }
  FOREWARN_ASSIGN_OR_RETURN(const StationClassifier found,
                            GetClassifier(backend, wanted, abandoned));
  FOREWARN_ASSIGN_OR_RETURN(const std::string file, ToOnnx(*found.classifier));
  v1::ExportModelResponse response;
  response.set_total_bytes(std::ssize(file));
  *response.mutable_promise() = found.classifier->promise();
  for (size_t sent = 0; sent < file.size(); sent += kModelChunkBytes) {
    response.set_chunk(file.substr(sent, kModelChunkBytes));
    FOREWARN_RETURN_IF_ERROR(send(response));
    response.clear_promise();
  }
  return absl::OkStatus();
}

}  // namespace forewarn
