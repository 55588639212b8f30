#pragma once

#include <memory>

#include "common/process_limits.h"
#include "server/stations/api/backups.h"
#include "server/stations/api/feature_rankings.h"
#include "server/stations/checkpoints/checkpointer.h"
#include "server/stations/checkpoints/notifier.h"
#include "server/stations/checkpoints/verdict_issuer.h"
#include "server/stations/classifiers/classifier_cache.h"
#include "server/stations/ingest/ingest.h"
#include "server/stations/memory/serving_shares.h"
#include "storage/database.h"

namespace forewarn {

// The parts of a server that lie behind its API: the database, ingest and checkpoints. Each call in
// this folder is a thread-safe function of it.
//
// Includes within server/stations run one way: api, classifiers, ingest, checkpoints, memory.
struct Backend {
  // Opens the database, seeds it if it is new, and resumes whatever was left unfinished.
  static absl::StatusOr<std::unique_ptr<Backend>> Open(const std::filesystem::path& path,
                                                       const Checkpointer::Options& options);

  Backend(std::unique_ptr<Database> opened, const Checkpointer::Options& options)
      : database(std::move(opened)),
        backups(*database),
        policy(options.cover_every_sample),
        issuer(*database, policy, calibrations),
        memory([] { return MemoryLimit(); }, options.cache_bytes),
        classifiers(*database, memory, options.scheduler),
        checkpointer(*database, policy, issuer, notifier, memory, options),
        ingest(*database, policy, checkpointer, ServingShares::Of(MemoryLimit()).batch_bytes),
        scheduling(options.scheduler) {}

  // Removes the rows of deleted stations, a few per commit.
  absl::Status PurgeDeleted();

  // Blocks until the memory is granted, or fails on a stop.
  absl::StatusOr<MemoryBudget::Reservation> AwaitMemory(const MemoryBudget::Allowance& allowance,
                                                        const std::stop_token& stop);

  const std::unique_ptr<Database> database;
  Backups backups;
  Notifier notifier;
  CalibrationCache calibrations;
  FeatureRankings rankings;
  CheckpointPolicy policy;
  VerdictIssuer issuer;
  MemoryBudget memory;
  ClassifierCache classifiers;
  Checkpointer checkpointer;
  Ingest ingest;
  const Scheduler::Options scheduling;
};

}  // namespace forewarn
