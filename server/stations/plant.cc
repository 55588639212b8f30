#include "server/stations/plant.h"

#include "common/status_macros.h"
#include "storage/stations.h"

namespace forewarn {

absl::StatusOr<std::unique_ptr<Plant>> Plant::Open(const std::filesystem::path& path,
                                                   const Checkpointer::Options& options) {
  ReturnFreedMemory();
  FOREWARN_ASSIGN_OR_RETURN(std::unique_ptr<Database> database, Database::Open(path));
  auto plant = std::make_unique<Plant>(std::move(database), options);
  FOREWARN_RETURN_IF_ERROR(plant->calibrations.Seed(*plant->database));
  // A full disk must not keep the server from starting and serving reads.
  plant->PurgeDeleted().IgnoreError();
  FOREWARN_RETURN_IF_ERROR(plant->checkpointer.WakeAll());
  return plant;
}

absl::Status Plant::PurgeDeleted() {
  for (bool more = true; more;) {
    FOREWARN_RETURN_IF_ERROR(database->Write([&](Sql& sql) {
      more = PurgeHiddenStations(sql);
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

}  // namespace forewarn
