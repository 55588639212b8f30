find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

forewarn_library(forewarn_storage
  DEPS forewarn_api forewarn_common forewarn_messages forewarn_rules ${ABSEIL}
    nlohmann_json::nlohmann_json SQLiteCpp SQLite::SQLite3)
