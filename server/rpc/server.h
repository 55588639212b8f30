#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace grpc {
class Channel;
}

namespace forewarn {

// The defaults give a private service in this process, with nothing on disk or on the network.
struct ServerOptions {
  // HOST:PORT, where port 0 picks a free one. Empty: reachable only through InProcessChannel.
  std::string listen;
  // The SQLite file. Empty: in memory.
  std::filesystem::path database;
  // How many cores checkpoints may use. 0: all.
  int threads = 0;
  // For the tables that idle stations keep between checkpoints.
  size_t cache_bytes = size_t{256} << 20;
  // How long work may be pending with no checkpoint stored before it counts as overdue.
  std::chrono::seconds overdue_after = std::chrono::minutes(15);
  // Whether a caller that waits for checkpoints also gets one of all the station's samples, if
  // there are at least kCheckpointStep. This suits a file, to which no more samples will come.
  bool cover_every_sample = false;

  // A PEM certificate and key. They turn on TLS, and with it tokens.
  std::filesystem::path tls_certificate;
  std::filesystem::path tls_key;
  // Turns on TLS with a certificate that is created beside the database if there is none.
  bool self_signed = false;
  // Names and addresses for that certificate, besides localhost and this machine's name.
  std::vector<std::string> tls_names;
  // Replaces the token "admin", whose secret is written beside the database.
  bool new_admin_token = false;

  // HOST:PORT that answers only health checks, without TLS. Empty: off.
  std::string health_listen;
  // HOST:PORT for Prometheus. Empty: off.
  std::string metrics_listen;
};

// The whole service: database, ingest, checkpoints and gRPC. It logs through spdlog's default
// logger, and only warnings if it does not listen.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  // Ends the calls in progress and cancels the checkpoints being computed.
  ~Server();

  std::shared_ptr<grpc::Channel> InProcessChannel();

 private:
  struct Parts;
  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace forewarn
