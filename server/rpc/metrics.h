#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace forewarn {

struct Backend;

// Serves /metrics for Prometheus, read from the database at each scrape.
class Metrics {
 public:
  static absl::StatusOr<std::unique_ptr<Metrics>> Serve(const std::string& address,
                                                        Backend& backend,
                                                        std::function<int()> open_streams);
  virtual ~Metrics() = default;

  virtual int port() const = 0;
};

}  // namespace forewarn
