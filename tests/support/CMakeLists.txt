forewarn_library(forewarn_server_process
  SOURCES server_process.cc
  DEPS forewarn_channel forewarn_common)
target_compile_definitions(forewarn_server_process PRIVATE
  FOREWARN_SERVER_PATH="$<TARGET_FILE:forewarn-server>")
add_dependencies(forewarn_server_process forewarn-server)

forewarn_library(forewarn_known_floors HOT
  SOURCES known_floors.cc
  DEPS forewarn_calibration forewarn_common ${ABSEIL})

forewarn_library(forewarn_campaigns
  SOURCES campaign.cc lines.cc scenarios.cc
  DEPS forewarn_calibration forewarn_common forewarn_estimation forewarn_known_floors
    forewarn_measure forewarn_messages forewarn_table forewarn_verdict fmt::fmt)

forewarn_library(forewarn_random_table
  SOURCES random_table.cc
  DEPS forewarn_common forewarn_estimation forewarn_learners forewarn_messages forewarn_table
    GTest::gtest hwy::hwy)

add_library(forewarn_tsan_grpc OBJECT EXCLUDE_FROM_ALL tsan_grpc.cc)
target_link_libraries(forewarn_tsan_grpc PRIVATE gRPC::grpc++)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  target_link_libraries(forewarn_grpc INTERFACE
    $<BUILD_INTERFACE:$<TARGET_OBJECTS:forewarn_tsan_grpc>>)
  add_dependencies(forewarn_grpc forewarn_tsan_grpc)
endif()
