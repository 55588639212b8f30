#include "server/rpc/metrics.h"

#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/mutex.h"
#include "common/status_macros.h"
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
      const prometheus::ClientMetric::Label name{"station", station.name()};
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

class Collector : public prometheus::Collectable {
 public:
  Collector(Backend& backend, std::function<int()> open_streams)
      : backend_(backend), open_streams_(std::move(open_streams)) {}

  std::vector<MetricFamily> Collect() const override {
    std::vector<MetricFamily> families = CollectStations();
    const Ingest::Counters& counters = backend_.ingest.counters();
    MetricFamily received = Family("samples_total", "Samples received.", MetricType::Counter);
    Add(received, static_cast<double>(counters.accepted), {{"outcome", "accepted"}});
    Add(received, static_cast<double>(counters.duplicates), {{"outcome", "duplicate"}});
    Add(received, static_cast<double>(counters.rejected), {{"outcome", "rejected"}});
    MetricFamily failures =
        Family("write_failures_total", "Commits of samples that failed.", MetricType::Counter);
    Add(failures, static_cast<double>(counters.write_failures));
    MetricFamily streams = Family("open_streams", "Streams of samples that are open.");
    Add(streams, open_streams_());
    families.insert(families.end(), {received, failures, streams});
    return families;
  }

 private:
  // If the read fails, the last one stands in: a series that vanished would clear its alerts.
  std::vector<MetricFamily> CollectStations() const {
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
  const std::function<int()> open_streams_;

  mutable Mutex mutex_;
  mutable std::vector<MetricFamily> last_read_ ABSL_GUARDED_BY(mutex_);
  mutable bool readable_ ABSL_GUARDED_BY(mutex_) = true;
};

class Endpoint : public Metrics {
 public:
  Endpoint(const std::string& address, std::shared_ptr<Collector> collector)
      : collector_(std::move(collector)), exposer_(address) {
    exposer_.RegisterCollectable(collector_);
  }

  int port() const override { return exposer_.GetListeningPorts().front(); }

 private:
  const std::shared_ptr<Collector> collector_;
  prometheus::Exposer exposer_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Metrics>> Metrics::Serve(const std::string& address,
                                                        Backend& backend,
                                                        std::function<int()> open_streams) {
  try {
    return std::make_unique<Endpoint>(
        address, std::make_shared<Collector>(backend, std::move(open_streams)));
  } catch (const std::runtime_error&) {
    return absl::UnavailableError(
        absl::StrCat("cannot serve metrics on ", address, "; is the port taken?"));
  }
}

}  // namespace forewarn
