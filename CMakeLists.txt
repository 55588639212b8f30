cmake_minimum_required(VERSION 3.25)
project(forewarn VERSION 0.2.0 LANGUAGES C CXX)

option(FOREWARN_BUILD_TESTS "Build the tests, benchmarks and studies" ON)
option(FOREWARN_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(FOREWARN_UNITY_BUILD "Compile the files of each folder together" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Only number crunching, marked HOT, repays the compile time of -O3.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(Threads REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

# The parts of Abseil that we use. The linker drops those that a program does not need.
set(ABSEIL absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::statusor absl::strings
  absl::synchronization absl::time)

include(cmake/targets.cmake)

add_subdirectory(common)
add_subdirectory(proto)

# A project that fetches this one gets only the station library, and needs only its dependencies.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(client/station)
  return()
endif()

add_subdirectory(storage)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(deploy/debian)

if(FOREWARN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
