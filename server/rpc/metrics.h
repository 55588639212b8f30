#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace forewarn {

struct Backend;

// What the metrics tell of connections.
struct ConnectionState {
  int open_streams = 0;
  int64_t refused_connections = 0;
  // In seconds since 1970. Unset without TLS.
  std::optional<int64_t> certificate_expiry;
};

// Serves /metrics for Prometheus, read from the database at each scrape.
class Metrics {
 public:
  static absl::StatusOr<std::unique_ptr<Metrics>> Serve(
      const std::string& address, Backend& backend, std::function<ConnectionState()> connections);
  virtual ~Metrics() = default;

  virtual int port() const = 0;
};

}  // namespace forewarn
