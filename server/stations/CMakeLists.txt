find_package(spdlog CONFIG REQUIRED)

forewarn_library(forewarn_stations
  SOURCES backups.cc batch.cc calibration_cache.cc calibration_calls.cc checkpoint_calls.cc
    checkpointer.cc feed.cc footprint.cc ingest.cc log.cc measurer.cc memory_budget.cc
    memory_limit.cc plant.cc progress.cc sample_calls.cc scheduler.cc standing.cc station_calls.cc
    station_table.cc verdict_issuer.cc vocabulary.cc
  DEPS forewarn_forecast forewarn_storage forewarn_table spdlog::spdlog absl::flat_hash_map
    absl::flat_hash_set Threads::Threads)
