#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <optional>
#include <thread>
#include <utility>

#include "common/file.h"
#include "tests/benchmarks/load.h"
#include "tests/service/api.h"
#include "tests/support/server_process.h"

namespace forewarn {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr int kPlantStations = 200;

// Each hundred from 100 to 900 equally often, and one station in each hundredth of the way to its
// next checkpoint, twice over. In 100 s each station thus reaches exactly one checkpoint.
int HeldAtStart(int station) { return 100 * (1 + station % 9) + station / 2; }

Samples SimulatedSamples(const Simulation& line, int station) {
  const size_t first = 10 * static_cast<size_t>(station);
  return Slice(line.samples, first, first + HeldAtStart(station) + 100);
}

// Sends a sample a second, and gives the seconds from sending a 100th to receiving its checkpoint.
double RunPlantStation(const Connection& connection, const Samples& samples, int station,
                       Clock::time_point start) {
  Api api(connection);
  SampleStream stream(api);
  const int held = HeldAtStart(station);
  std::atomic<Clock::time_point> sent_hundredth;
  const std::jthread sender([&] {
    for (int i = 0; i < 100; ++i) {
      std::this_thread::sleep_until(start + seconds(i) + milliseconds(station % 2 * 500 + station));
      if ((held + i + 1) % 100 == 0) sent_hundredth = Clock::now();
      stream.Send(MakeBatch(std::to_string(station), {samples[held + i]}));
    }
  });
  std::optional<double> delay;
  v1::StreamSamplesResponse response;
  for (int acks = 0; acks < 100 || !delay; acks += response.has_ack() ? 1 : 0) {
    if (!stream.Read(response)) throw std::runtime_error("a stream ended");
    if (response.checkpoint().sample_count() > held) delay = SecondsSince(sent_hundredth);
  }
  return *delay;
}

// Sends a sample every four seconds, and now and then reconnects or corrects one.
void RunSoakStation(const Connection& connection, int station, int count, Clock::time_point start) {
  const std::string name = std::to_string(station);
  const int held = station % 100;
  const Samples samples = ToySamples(held + count, station);
  for (int i = 0; i < count;) {
    Api api(connection);
    if (i == 0) Must(api.Add(name, Slice(samples, 0, held)));
    SampleStream stream(api);
    do {
      std::this_thread::sleep_until(start + seconds(4 * i) + milliseconds(4 * station));
      stream.Send(MakeBatch(name, {samples[held + i]}));
      if (Must(stream.NextAck()).sample_count() != held + ++i) std::abort();
    } while (i < count && (i + station) % 50 != 0);
    if ((i + station) % 250 == 0) {
      Must(api.Call(
          &Stub::CorrectSamples,
          fmt::format("station: '{}' corrections {{ sample_id: 's0' label: 'dent' }}", name)));
    }
  }
}

}  // namespace

void BenchmarkPlant() {
  ServerProcess server;
  Api api(server.connection());
  const Simulation line = SimulateLine(10 * kPlantStations + 1100, 17);
  const Clock::time_point loading = Clock::now();
  for (int i = 0; i < kPlantStations; ++i) {
    Must(api.Create(std::to_string(i), "target_error: 0.1", line.features));
    Must(api.Add(std::to_string(i), Slice(SimulatedSamples(line, i), 0, HeldAtStart(i))));
  }
  for (int i = 0; i < kPlantStations; ++i) api.Wait(std::to_string(i));
  fmt::print("plant: the checkpoints of the samples held took {:.0f} s\n", SecondsSince(loading));

  std::vector<double> delays(kPlantStations);
  {
    const Clock::time_point start = Clock::now() + seconds(1);
    std::vector<std::jthread> stations(kPlantStations);
    for (int i = 0; i < kPlantStations; ++i) {
      stations[i] = std::jthread([&, i] {
        delays[i] = RunPlantStation(server.connection(), SimulatedSamples(line, i), i, start);
      });
    }
  }
  fmt::print("200 stations, from the 100th sample to its verdict: {}\npeak memory: {:.0f} MiB\n",
             Spread(delays), MemoryMib(server.pid(), "VmHWM"));
}

void Soak(int minutes) {
  constexpr int kStations = 1000;
  // The tables would grow with the samples until they filled the default cache.
  ServerProcess server({"--cache-mib", "8"});
  Api api(server.connection());
  for (int i = 0; i < kStations; ++i) Must(api.Create(std::to_string(i), "target_error: 0.1"));
  const Clock::time_point start = Clock::now();
  std::vector<std::jthread> stations(kStations);
  for (int i = 0; i < kStations; ++i) {
    stations[i] = std::jthread(RunSoakStation, server.connection(), i, minutes * 15, start);
  }
  uint64_t longest_log = 0;
  for (int second = 1; second <= 60 * minutes; ++second) {
    std::this_thread::sleep_until(start + seconds(second));
    longest_log = std::max(longest_log, FileBytes(server.database().string() + "-wal"));
    if (second % 5 != 0) continue;
    const auto list = Must(api.Call(&Stub::ListStations, ""));
    if (second % 60 != 0) continue;
    int samples = 0;
    int behind = 0;
    for (const v1::Station& station : list.stations()) {
      samples += station.sample_count();
      behind += station.checkpoint_state() == v1::CHECKPOINT_STATE_CURRENT ? 0 : 1;
    }
    double load = 0;
    getloadavg(&load, 1);
    fmt::print(
        "minute {}: {} samples, {} stations behind, {:.0f} MiB of memory, "
        "a WAL of at most {:.1f} MiB, load average {:.1f}\n",
        second / 60, samples, behind, MemoryMib(server.pid(), "VmRSS"),
        static_cast<double>(std::exchange(longest_log, 0)) / (1 << 20), load);
  }
}

}  // namespace forewarn
