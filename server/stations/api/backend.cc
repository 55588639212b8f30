#include "server/stations/api/backend.h"

#include "common/status_macros.h"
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
  for (bool more = true; more;) {
    FOREWARN_RETURN_IF_ERROR(database->Write([&](Sql& sql) {
      more = PurgeHiddenStations(sql);
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

}  // namespace forewarn
