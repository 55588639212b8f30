find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

forewarn_library(forewarn_storage
  SOURCES calibrations.cc checkpoints.cc database.cc message_table.cc samples.cc schema.cc sql.cc
    stations.cc tokens.cc
  DEPS forewarn_api forewarn_rules SQLiteCpp SQLite::SQLite3 nlohmann_json::nlohmann_json
    absl::cleanup)
