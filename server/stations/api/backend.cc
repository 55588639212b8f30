#include "server/stations/api/backend.h"

#include <chrono>
#include <future>

#include "common/status_macros.h"
#include "server/stations/memory/allocation.h"
#include "storage/stations.h"

namespace forewarn {

absl::StatusOr<std::unique_ptr<Backend>> Backend::Open(const std::filesystem::path& path,
                                                       const Checkpointer::Options& options) {
  ReturnFreedMemory();
  FOREWARN_ASSIGN_OR_RETURN(std::unique_ptr<Database> database, Database::Open(path));
  auto backend = std::make_unique<Backend>(std::move(database), options);
  FOREWARN_RETURN_IF_ERROR(backend->calibrations.Seed(*backend->database));
  // A full disk must not keep the server from starting and serving reads.
  backend->PurgeDeleted().IgnoreError();
  FOREWARN_RETURN_IF_ERROR(backend->checkpointer.WakeAll());
  return backend;
}

absl::Status Backend::PurgeDeleted() {
  int max_samples = 1000;
  for (bool more = true; more;) {
    absl::Status status = database->WriteUrgently([&](Sql& sql) {
      more = PurgeHiddenStations(sql, max_samples);
      return absl::OkStatus();
    });
    if (status.ok()) continue;
    // A smaller part needs less room on the disk.
    if (!absl::IsResourceExhausted(status) || max_samples == 1) return status;
    max_samples /= 10;
    more = true;
  }
  return absl::OkStatus();
}

absl::StatusOr<MemoryBudget::Reservation> Backend::AwaitMemory(
    const MemoryBudget::Allowance& allowance, const std::stop_token& stop) {
  const auto grant = std::make_shared<std::promise<void>>();
  const std::future<void> granted = grant->get_future();
  MemoryBudget::Reservation reservation =
      memory.Reserve(allowance, [grant] { grant->set_value(); });
  while (granted.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
    if (stop.stop_requested()) return absl::CancelledError("cancelled");
  }
  return reservation;
}

}  // namespace forewarn
