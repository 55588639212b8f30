#include "tests/service/api.h"

#include <google/protobuf/text_format.h>

#include <cmath>
#include <random>

#include "absl/strings/str_cat.h"
#include "common/file.h"
#include "common/status_macros.h"

namespace forewarn {

void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

std::vector<v1::Feature> ToyFeatures() {
  std::vector<v1::Feature> features;
  for (const std::string name : {"x", "shade", "y"}) {
    features.emplace_back().set_name(name);
    features.back().set_type(name == "shade" ? v1::FEATURE_TYPE_NOMINAL : v1::FEATURE_TYPE_NUMERIC);
  }
  return features;
}

std::vector<v1::Feature> NumericFeatures(int count) {
  std::vector<v1::Feature> features(count);
  for (int i = 0; i < count; ++i) {
    features[i].set_name(std::to_string(i));
    features[i].set_type(v1::FEATURE_TYPE_NUMERIC);
  }
  return features;
}

Samples ToySamples(int count, uint32_t seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> unit;
  Samples samples(count);
  for (int i = 0; i < count; ++i) {
    const double x = unit(random);
    const double y = unit(random);
    samples[i].set_id(absl::StrCat("s", i));
    samples[i].add_numbers(x);
    samples[i].add_numbers(unit(random) < 0.03 ? NAN : y);
    samples[i].add_categories(unit(random) < 0.5 ? "dark" : "light");
    samples[i].set_label((x + y > 1) != (unit(random) < 0.05) ? "bad" : "good");
  }
  return samples;
}

v1::Batch MakeBatch(const std::string& station, const Samples& samples) {
  v1::Batch batch;
  batch.set_station(station);
  batch.mutable_samples()->Assign(samples.begin(), samples.end());
  return batch;
}

Samples Slice(const Samples& samples, size_t begin, size_t end) {
  return {samples.data() + begin, samples.data() + std::min(end, samples.size())};
}

void Api::Parse(const std::string& text, google::protobuf::Message& message) {
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) {
    throw std::invalid_argument(text);
  }
}

absl::Status Api::Create(const std::string& station, const std::string& settings,
                         const std::vector<v1::Feature>& features) {
  v1::CreateStationRequest request;
  request.set_station(station);
  request.mutable_features()->Assign(features.begin(), features.end());
  Parse(settings, *request.mutable_settings());
  return Call(&Stub::CreateStation, request).status();
}

absl::StatusOr<v1::Ack> Api::Add(const v1::Batch& batch) {
  v1::AddSamplesRequest request;
  *request.mutable_batch() = batch;
  FOREWARN_ASSIGN_OR_RETURN(const auto response, Call(&Stub::AddSamples, request));
  return response.ack();
}

v1::Station Api::Get(const std::string& station) {
  return Must(Call(&Stub::GetStation, "station: '" + station + "'")).station();
}

v1::Station Api::Wait(const std::string& station) {
  const auto response = Must(Call(&Stub::WaitForCheckpoints, "station: '" + station + "'"));
  if (!response.done()) throw std::runtime_error(response.station().message());
  return response.station();
}

std::vector<std::string> Api::Checkpoints(const std::string& station) {
  Wait(station);
  std::vector<std::string> checkpoints;
  v1::ListCheckpointsRequest request;
  request.set_station(station);
  request.set_page_size(3);
  do {
    const auto page = Must(Call(&Stub::ListCheckpoints, request));
    for (const v1::Checkpoint& checkpoint : page.checkpoints()) {
      google::protobuf::TextFormat::PrintToString(checkpoint, &checkpoints.emplace_back());
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return checkpoints;
}

Samples Api::Export(const std::string& station) {
  Samples samples;
  v1::ListSamplesRequest request;
  request.set_station(station);
  do {
    const auto page = Must(Call(&Stub::ListSamples, request));
    for (const v1::StoredSample& stored : page.samples()) samples.push_back(stored.sample());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return samples;
}

namespace {

// A stream of one request.
template <typename Response, typename Method, typename Request>
absl::StatusOr<Response> SendOne(Stub& stub, Method method, const Request& request) {
  grpc::ClientContext context;
  Response response;
  const auto writer = (stub.*method)(&context, &response);
  writer->WriteLast(request, {});
  FOREWARN_RETURN_IF_ERROR(FromGrpc(writer->Finish()));
  return response;
}

}  // namespace

absl::StatusOr<v1::ValidateResponse> Api::Validate(const std::string& station,
                                                   const Samples& samples) {
  v1::ValidateRequest request;
  *request.mutable_batch() = MakeBatch(station, samples);
  return SendOne<v1::ValidateResponse>(stub(), &Stub::Validate, request);
}

absl::StatusOr<v1::SuggestSamplesResponse> Api::Suggest(const std::string& station,
                                                        const Samples& waiting, int count) {
  v1::SuggestSamplesRequest request;
  *request.mutable_batch() = MakeBatch(station, waiting);
  request.set_count(count);
  return SendOne<v1::SuggestSamplesResponse>(stub(), &Stub::SuggestSamples, request);
}

absl::StatusOr<std::string> Api::Backup() {
  grpc::ClientContext context;
  const auto reader = stub_->Backup(&context, {});
  std::string file;
  int64_t total_bytes = 0;
  for (v1::BackupResponse response; reader->Read(&response);) {
    file += response.chunk();
    total_bytes = response.total_bytes();
  }
  FOREWARN_RETURN_IF_ERROR(FromGrpc(reader->Finish()));
  if (std::ssize(file) != total_bytes) return absl::DataLossError("the backup is incomplete");
  return file;
}

bool SampleStream::Send(v1::Batch batch, bool wait_for_checkpoints) {
  v1::StreamSamplesRequest request;
  *request.mutable_batch() = std::move(batch);
  request.set_wait_for_checkpoints(wait_for_checkpoints);
  return stream_->Write(request);
}

absl::StatusOr<v1::Ack> SampleStream::NextAck() {
  for (v1::StreamSamplesResponse response; Read(response);) {
    if (response.has_ack()) return response.ack();
    checkpoints_.push_back(response.checkpoint());
  }
  end_ = stream_->Finish();
  return end_.ok() ? absl::OutOfRangeError("the stream ended") : FromGrpc(end_);
}

absl::Status SampleStream::Close() {
  stream_->WritesDone();
  while (NextAck().ok()) {
  }
  return FromGrpc(end_);
}

int SampleStream::Flood(const std::string& station) {
  // Each is rejected, so its ack is as large as itself.
  Samples samples(500);
  for (v1::Sample& sample : samples) sample.set_id(std::string(500, 'i'));
  flood_ = std::jthread([this, batch = MakeBatch(station, samples)] {
    while (flooded_ < 4000 && Send(batch)) ++flooded_;
  });
  for (int seen = -1; seen != flooded_;) {
    seen = flooded_;
    // These calls share the flood's connection and its queue in the server. If it gets no batch
    // through while they all do, the server has stopped reading it.
    for (int call = 0; call < 500 && seen == flooded_; ++call) Must(api_.Add(station, {}));
  }
  return flooded_;
}

double MemoryMib(pid_t pid, const std::string& field) {
  const std::string status = Must(ReadWholeFile(absl::StrCat("/proc/", pid, "/status")));
  return std::stod(status.substr(status.find(field + ":") + field.size() + 1)) / 1024;
}

}  // namespace forewarn
