#include "server/rpc/metrics.h"

#include <httplib.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <chrono>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/address.h"
#include "common/http_server.h"
#include "common/mutex.h"
#include "common/status_macros.h"
#include "common/steering.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/station_calls.h"
#include "server/stations/log.h"

namespace forewarn {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

MetricFamily Family(const std::string& name, const std::string& help,
                    MetricType type = MetricType::Gauge) {
  return {"forewarn_" + name, help, type, {}};
}

void Add(MetricFamily& family, double value,
         std::vector<prometheus::ClientMetric::Label> labels = {}) {
  prometheus::ClientMetric& metric = family.metric.emplace_back();
  metric.label = std::move(labels);
  metric.gauge.value = value;
  metric.counter.value = value;
}

std::string Without(absl::string_view prefix, const std::string& name) {
  return std::string{absl::StripPrefix(name, prefix)};
}

absl::StatusOr<std::vector<MetricFamily>> ReadStationFamilies(Backend& backend) {
  MetricFamily verdicts = Family("station_verdict", "1 for the station's verdict.");
  MetricFamily states = Family("station_checkpoint_state", "1 for the station's state.");
  MetricFamily samples = Family("station_samples", "Samples that checkpoints use.");
  MetricFamily ages = Family("station_verdict_age_seconds", "Time since the verdict was issued.");
  v1::ListStationsRequest request;
  do {
    v1::ListStationsResponse page;
    FOREWARN_RETURN_IF_ERROR(ListStations(backend, request, page));
    for (const v1::Station& station : page.stations()) {
      const prometheus::ClientMetric::Label name{"station", EscapeSteering(station.name())};
      Add(verdicts, 1, {name, {"verdict", Without("VERDICT_", Verdict_Name(station.verdict()))}});
      const std::string state = CheckpointState_Name(station.checkpoint_state());
      Add(states, 1, {name, {"state", Without("CHECKPOINT_STATE_", state)}});
      Add(samples, station.sample_count(), {name});
      Add(ages, station.verdict_age_seconds(), {name});
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return std::vector{verdicts, states, samples, ages};
}

class Collector {
 public:
  Collector(Backend& backend, std::function<ConnectionState()> connections)
      : backend_(backend), connections_(std::move(connections)) {}

  std::vector<MetricFamily> Collect() {
    std::vector<MetricFamily> families = CollectStations();
    const Ingest::Counters& counters = backend_.ingest.counters();
    MetricFamily received = Family("samples_total", "Samples received.", MetricType::Counter);
    Add(received, static_cast<double>(counters.accepted), {{"outcome", "accepted"}});
    Add(received, static_cast<double>(counters.duplicates), {{"outcome", "duplicate"}});
    Add(received, static_cast<double>(counters.rejected), {{"outcome", "rejected"}});
    families.push_back(received);
    const auto add = [&families](MetricFamily family, auto value) {
      Add(family, static_cast<double>(value));
      families.push_back(std::move(family));
    };
    add(Family("write_failures_total", "Commits of samples that failed.", MetricType::Counter),
        counters.write_failures.load());
    add(Family("wal_bytes", "The size of the database's write-ahead log."),
        backend_.database->LogBytes());
    const ConnectionState connections = connections_();
    add(Family("open_streams", "Streams of samples that are open."), connections.open_streams);
    add(Family("refused_connections_total", "Connections turned away for lack of files.",
               MetricType::Counter),
        connections.refused_connections);
    if (connections.certificate_expiry) {
      add(Family("certificate_expiry_timestamp_seconds", "When the TLS certificate expires."),
          *connections.certificate_expiry);
    }
    return families;
  }

 private:
  // If the read fails, the last one stands in: a series that vanished would clear its alerts.
  std::vector<MetricFamily> CollectStations() {
    const MutexLock lock(mutex_);
    absl::StatusOr<std::vector<MetricFamily>> read = ReadStationFamilies(backend_);
    if (read.ok()) {
      last_read_ = *read;
    } else if (readable_) {
      LogWarning(absl::StrCat("the stations' metrics cannot be read: ", read.status().message()));
    }
    readable_ = read.ok();
    std::vector<MetricFamily> families = last_read_;
    families.push_back(
        Family("database_readable", "0 if the stations' series are those of an earlier scrape."));
    Add(families.back(), readable_ ? 1 : 0);
    return families;
  }

  Backend& backend_;
  const std::function<ConnectionState()> connections_;

  Mutex mutex_;
  std::vector<MetricFamily> last_read_ ABSL_GUARDED_BY(mutex_);
  bool readable_ ABSL_GUARDED_BY(mutex_) = true;
};

// Debian builds the Prometheus library's own HTTP server without IPv6.
class Endpoint : public Metrics {
 public:
  Endpoint(Backend& backend, std::function<ConnectionState()> connections)
      : collector_(backend, std::move(connections)) {
    // The server takes ownership of the pool.
    server_.new_task_queue = [] { return new httplib::ThreadPool(2); };
    server_.Get("/metrics", [this](const httplib::Request&, httplib::Response& response) {
      SendUncompressed(prometheus::TextSerializer().Serialize(collector_.Collect()),
                       "text/plain; charset=utf-8", response);
    });
  }

  ~Endpoint() override { server_.stop(); }

  bool Start(const HostPort& address) {
    port_ = BindHttpServer(server_, address);
    if (port_ < 0) return false;
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    // Until then it could not be stopped.
    while (!server_.is_running()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return true;
  }

  int port() const override { return port_; }

 private:
  Collector collector_;
  httplib::Server server_;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Metrics>> Metrics::Serve(
    const std::string& address, Backend& backend, std::function<ConnectionState()> connections) {
  FOREWARN_ASSIGN_OR_RETURN(const HostPort place, HostPort::Parse(address));
  auto endpoint = std::make_unique<Endpoint>(backend, std::move(connections));
  if (endpoint->Start(place)) return endpoint;
  return absl::UnavailableError(
      absl::StrCat("cannot serve metrics on ", address,
                   "; is the port taken, or is the address not this machine's?"));
}

}  // namespace forewarn
