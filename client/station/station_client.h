#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/station/channel.h"
#include "forewarn/v1/ingest.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

struct StationOptions {
  Connection connection;
  // The station is created with these features and settings whenever the server does not have it.
  std::string station;
  std::vector<v1::Feature> features;
  v1::Settings settings;
  // Where samples wait for their ack. One client uses it at a time.
  std::filesystem::path spool_directory;

  // Each is optional and runs on the client's own thread, where it must not call Flush.
  // A new verdict; on connecting, also the current one if it has not been reported.
  std::function<void(const v1::Checkpoint&)> on_checkpoint;
  // The sample is kept in rejected.jsonl in the spool directory.
  std::function<void(const v1::Rejection&)> on_rejection;
  // Why an attempt to send ended. The client keeps the samples and tries again. DATA_LOSS names a
  // damaged spool file instead.
  std::function<void(const absl::Status&)> on_error;
};

// Sends one station's samples without ever making the caller wait for the network. Samples go to a
// spool on disk and leave it only once the server has acked them, so they outlast a cut cable, a
// restart of the server and a crash of this process. Thread-safe.
class StationClient {
 public:
  // Needs no server yet. Samples left in the spool are sent first.
  static absl::StatusOr<std::unique_ptr<StationClient>> Open(StationOptions options);

  // Stops at once. What is not acked stays in the spool.
  ~StationClient();

  // Fails only if the sample is invalid or the spool cannot be written.
  absl::Status Add(const v1::Sample& sample);

  // Waits until the server has answered for every sample added so far. DEADLINE_EXCEEDED says what
  // is in the way.
  absl::Status Flush(std::chrono::milliseconds timeout);

 private:
  class Sender;
  explicit StationClient(std::unique_ptr<Sender> sender);

  std::unique_ptr<Sender> sender_;
};

}  // namespace forewarn
