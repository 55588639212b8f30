forewarn_library(forewarn_test_api
  SOURCES api.cc
  DEPS forewarn_channel forewarn_common forewarn_grpc forewarn_messages forewarn_server_process
    ${ABSEIL})

forewarn_test(service_test
  SOURCES access_test.cc cable.cc calibration_test.cc
    checkpoints_test.cc classifier_test.cc
    durability_test.cc ingest_fuzzer.cc
    ingest_test.cc late_features_test.cc limits_test.cc mutation_test.cc
    open_calls_test.cc operations_test.cc station_client_test.cc stations_test.cc
  DEPS forewarn_calibration forewarn_common forewarn_measure forewarn_messages forewarn_rpc
    forewarn_rules forewarn_server_flags forewarn_station forewarn_stations forewarn_storage
    forewarn_table forewarn_test_api forewarn_verdict ${ABSEIL} CLI11::CLI11 fmt::fmt
    nlohmann_json::nlohmann_json)
target_compile_definitions(service_test PRIVATE
  FOREWARN_EXAMPLE_PATH="$<TARGET_FILE:example-station>"
  FOREWARN_PYTHON="${FOREWARN_PYTHON}"
  FOREWARN_SERVER_PATH="$<TARGET_FILE:forewarn-server>"
  FOREWARN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(service_test example-station)

# These are compiled again here, under ThreadSanitizer unless another sanitizer is on.
forewarn_test(scheduler_test
  SOURCES memory_budget_test.cc scheduler_test.cc
    ${PROJECT_SOURCE_DIR}/server/stations/memory/memory_budget.cc
    ${PROJECT_SOURCE_DIR}/server/stations/checkpoints/scheduler.cc
    ${PROJECT_SOURCE_DIR}/server/stations/checkpoints/training_pool.cc
  DEPS forewarn_messages absl::statusor absl::strings Threads::Threads)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_compile_options(scheduler_test PRIVATE -fsanitize=thread)
  target_link_options(scheduler_test PRIVATE -fsanitize=thread)
endif()

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  forewarn_program(ingest-fuzzer SOURCES ingest_fuzzer.cc DEPS forewarn_rpc)
  target_link_options(ingest-fuzzer PRIVATE -fsanitize=fuzzer)
endif()
