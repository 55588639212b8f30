#include "client/cli/upload.h"

#include <fmt/core.h>

#include <set>
#include <vector>

#include "client/cli/batches.h"
#include "client/cli/progress.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "proto/limits.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

class Uploader {
 public:
  Uploader(const Client& client, const std::string& station, bool correct, Input& input)
      : client_(client), correct_(correct), input_(input) {
    *request_.mutable_batch() = EmptyBatch(station, input.features);
    result_.set_waiting_count(std::ssize(input.waiting));
    for (const RejectedRow& row : input.rejected) {
      AddRejection(row, v1::REJECTION_CODE_INVALID_SAMPLE);
    }
  }

  absl::Status SendAll() {
    Progress progress("Sending", std::ssize(input_.samples));
    for (size_t sent = 0; sent < input_.samples.size(); progress.Update(sent)) {
      FillBatch(sent);
      absl::Status status = SendBatch();
      if (!status.ok() && sent == 0) return status;
      if (!status.ok()) {
        return {status.code(),
                fmt::format("{}. The first {} rows are stored; sending the file again adds only "
                            "the rest",
                            std::string{status.message()}, Count(sent))};
      }
      sent += request_.batch().samples_size();
    }
    return absl::OkStatus();
  }

  SendResult Finish() && {
    TellRejected(refused_);
    return std::move(result_);
  }

 private:
  void FillBatch(size_t next) {
    v1::Batch& batch = *request_.mutable_batch();
    batch.clear_samples();
    const auto rest = std::span(input_.samples).subspan(next);
    for (v1::Sample& sample : rest.first(BatchSize(rest))) *batch.add_samples() = std::move(sample);
  }

  absl::Status SendBatch() {
    FOREWARN_ASSIGN_OR_RETURN(const v1::AddSamplesResponse response, client_.Call(request_));
    const v1::Ack& ack = response.ack();
    result_.set_accepted_count(result_.accepted_count() + ack.accepted_count());
    result_.set_duplicate_count(result_.duplicate_count() + ack.duplicate_count());
    result_.set_filled_count(result_.filled_count() + ack.filled_count());
    std::vector<int> differing;
    for (const v1::Rejection& rejection : ack.rejections()) {
      if (correct_ && rejection.code() == v1::REJECTION_CODE_CONFLICT) {
        differing.push_back(rejection.index());
        continue;
      }
      const std::string& id = request_.batch().samples().at(rejection.index()).id();
      refused_.push_back({input_.lines.at(id), id, rejection.reason()});
      AddRejection(refused_.back(), rejection.code());
    }
    if (correct_) {
      differing.insert(differing.end(), ack.superseded_indexes().begin(),
                       ack.superseded_indexes().end());
      // The server counted these among the duplicates.
      result_.set_duplicate_count(result_.duplicate_count() - ack.superseded_indexes_size());
    }
    return differing.empty() ? absl::OkStatus() : ReplaceStored(differing);
  }

  // Makes the batch's samples at these indexes the present content of their IDs.
  absl::Status ReplaceStored(const std::vector<int>& indexes) {
    auto request = About<v1::CorrectSamplesRequest>(request_.batch().station());
    request.set_reason("sent again as a correction");
    for (const int index : indexes) {
      const v1::Sample& sample = request_.batch().samples().at(index);
      v1::Correction& correction = *request.add_corrections();
      correction.set_sample_id(sample.id());
      *correction.mutable_replacement() = sample;
    }
    FOREWARN_ASSIGN_OR_RETURN(const auto response, client_.Call(request));
    const int changed = response.changed_count();
    result_.set_corrected_count(result_.corrected_count() + changed);
    // Someone else may have made the same correction meanwhile.
    result_.set_duplicate_count(result_.duplicate_count() + request.corrections_size() - changed);
    return absl::OkStatus();
  }

  void AddRejection(const RejectedRow& row, v1::RejectionCode code) {
    RowRejection& rejection = *result_.add_rejections();
    rejection.set_line(row.line);
    rejection.set_sample_id(row.id);
    rejection.set_reason(row.reason);
    rejection.set_code(code);
  }

  const Client& client_;
  bool correct_;
  Input& input_;
  v1::AddSamplesRequest request_;
  SendResult result_;
  // The rows that the server rejected.
  std::vector<RejectedRow> refused_;
};

}  // namespace

absl::Status CheckFits(const Input& input, const v1::Station& station) {
  std::set<std::string> labels(station.labels().begin(), station.labels().end());
  labels.insert(input.labels.begin(), input.labels.end());
  if (labels.size() > kMaxLabels) {
    return Invalid("the station would have {} labels, and the limit is {}; check --label",
                   labels.size(), kMaxLabels);
  }
  const size_t most = StationCapacity(input.features.size());
  if (input.samples.size() > most) {
    return Invalid("the file has {} rows; a station with these features holds at most {}",
                   Count(input.samples.size()), Count(most));
  }
  return absl::OkStatus();
}

absl::Status CreateStation(const Client& client, const std::string& name, const Input& input,
                           const v1::Settings& settings) {
  auto request = About<v1::CreateStationRequest>(name);
  request.mutable_features()->Add(input.features.begin(), input.features.end());
  *request.mutable_settings() = settings;
  if (!input.mapping.columns().empty()) *request.mutable_column_mapping() = input.mapping;
  return client.Call(request).status();
}

absl::StatusOr<SendResult> Upload(const Client& client, const std::string& station, bool correct,
                                  Input& input) {
  Uploader uploader(client, station, correct, input);
  FOREWARN_RETURN_IF_ERROR(uploader.SendAll());
  return std::move(uploader).Finish();
}

}  // namespace forewarn::cli
