include(GNUInstallDirs)
find_package(CLI11 CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(spdlog CONFIG REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS help/completion.bash)
file(READ help/completion.bash completion_script)
configure_file(help/completion_script.h.in ${generated}/client/cli/help/completion_script.h @ONLY)

add_library(forewarn_cli_results STATIC results.proto)
target_link_libraries(forewarn_cli_results PUBLIC forewarn_api)
target_include_directories(forewarn_cli_results SYSTEM PUBLIC ${generated})
target_include_directories(forewarn_cli_results PRIVATE ${generated}/client/cli)
protobuf_generate(TARGET forewarn_cli_results LANGUAGE cpp IMPORT_DIRS ${PROJECT_SOURCE_DIR}/proto
  PROTOC_OUT_DIR ${generated}/client/cli)

file(GLOB shared_sources CONFIGURE_DEPENDS *.cc)
list(FILTER shared_sources EXCLUDE REGEX "/(main|parser|program)\\.cc$")
file(GLOB help_sources CONFIGURE_DEPENDS parser.cc program.cc help/*.cc)
file(GLOB command_sources CONFIGURE_DEPENDS commands/*.cc)
file(GLOB offline_sources CONFIGURE_DEPENDS offline/*.cc)

# What the commands share. Shuffling keeps a part's rows together, for which it needs the table.
forewarn_library(forewarn_cli SOURCES ${shared_sources}
  DEPS forewarn_api forewarn_channel forewarn_cli_results forewarn_common forewarn_files
    forewarn_grpc forewarn_messages forewarn_rules forewarn_table forewarn_views ${ABSEIL} fmt::fmt
    OpenSSL::Crypto)

# All that includes CLI11, which is slow to compile and so is compiled once.
forewarn_library(forewarn_cli_program SOURCES ${help_sources}
  DEPS forewarn_cli forewarn_common forewarn_files forewarn_rules forewarn_views ${ABSEIL}
    CLI11::CLI11 fmt::fmt)
set_source_files_properties(${help_sources} PROPERTIES UNITY_GROUP help)

forewarn_library(forewarn_cli_commands SOURCES ${command_sources}
  DEPS forewarn_api forewarn_cli forewarn_cli_results forewarn_common forewarn_files forewarn_rules
    forewarn_http_server forewarn_simulator forewarn_views ${ABSEIL} fmt::fmt PkgConfig::httplib)

# The only part of the command line that links the rest of the server.
forewarn_library(forewarn_cli_offline SOURCES ${offline_sources}
  DEPS forewarn_calibration forewarn_cli forewarn_cli_program forewarn_cli_results forewarn_common
    forewarn_estimation forewarn_measure forewarn_rpc forewarn_rules forewarn_server_flags forewarn_table
    forewarn_views ${ABSEIL} fmt::fmt spdlog::spdlog)

forewarn_program(forewarn SOURCES main.cc
  DEPS forewarn_cli forewarn_cli_commands forewarn_cli_offline forewarn_cli_program)

# These only call libraries that do the work, so optimising them costs more time than it saves.
foreach(target forewarn_cli_commands forewarn_cli_offline forewarn_cli_program forewarn)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
target_compile_options(forewarn_cli PRIVATE $<$<CONFIG:Release>:-O1>)

set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(TARGET forewarn POST_BUILD COMMAND forewarn write-manuals ${share})
install(DIRECTORY ${share}/man1 DESTINATION ${CMAKE_INSTALL_MANDIR} COMPONENT runtime)
install(DIRECTORY ${share}/completions DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion
  COMPONENT runtime)
