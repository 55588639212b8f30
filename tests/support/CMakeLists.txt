forewarn_library(forewarn_server_process
  SOURCES server_process.cc
  DEPS forewarn_channel)
target_compile_definitions(forewarn_server_process PRIVATE
  FOREWARN_SERVER_PATH="$<TARGET_FILE:forewarn-server>")
add_dependencies(forewarn_server_process forewarn-server)

forewarn_library(forewarn_known_floors HOT
  SOURCES known_floors.cc
  DEPS forewarn_calibration)

forewarn_library(forewarn_campaigns
  SOURCES campaign.cc lines.cc scenarios.cc
  DEPS forewarn_known_floors)

forewarn_library(forewarn_random_table
  SOURCES random_table.cc
  DEPS forewarn_estimation GTest::gtest)
