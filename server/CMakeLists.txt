find_package(Eigen3 CONFIG REQUIRED)

add_subdirectory(table)
add_subdirectory(learners)
add_subdirectory(estimation)
add_subdirectory(measure)
add_subdirectory(forecast)
add_subdirectory(verdict)
add_subdirectory(calibration)
add_subdirectory(model)
add_subdirectory(stations)
add_subdirectory(rpc)

find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
forewarn_library(forewarn_server_flags SOURCES flags.cc
  DEPS forewarn_common forewarn_rpc ${ABSEIL} CLI11::CLI11)
# Parsing runs once, and CLI11 is slow to optimise.
target_compile_options(forewarn_server_flags PRIVATE -O0)
target_compile_definitions(forewarn_server_flags PRIVATE FOREWARN_VERSION="${PROJECT_VERSION}")
# It stays optimised, although it only starts and stops the rest: its copies of templates, such as
# fmt's, come first in the link and so serve the whole program.
forewarn_program(forewarn-server
  SOURCES health_probe.cc logging.cc main.cc
  DEPS forewarn_common forewarn_health forewarn_messages forewarn_rpc forewarn_server_flags
    forewarn_stations forewarn_tls ${ABSEIL} nlohmann_json::nlohmann_json spdlog::spdlog)
