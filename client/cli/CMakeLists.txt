include(GNUInstallDirs)
find_package(CLI11 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog CONFIG REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

set(generated ${PROJECT_BINARY_DIR}/generated)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS completion.bash)
file(READ completion.bash completion_script)
configure_file(completion_script.h.in ${generated}/client/cli/completion_script.h @ONLY)

add_library(forewarn_cli_results STATIC results.proto)
target_link_libraries(forewarn_cli_results PUBLIC forewarn_messages)
target_include_directories(forewarn_cli_results SYSTEM PUBLIC ${generated})
target_include_directories(forewarn_cli_results PRIVATE ${generated}/client/cli)
protobuf_generate(TARGET forewarn_cli_results LANGUAGE cpp IMPORT_DIRS ${PROJECT_SOURCE_DIR}/proto
  PROTOC_OUT_DIR ${generated}/client/cli)

forewarn_program(forewarn
  DEPS forewarn_calibration forewarn_channel forewarn_cli_results forewarn_files forewarn_views
    forewarn_rpc forewarn_server_flags forewarn_simulator CLI11::CLI11 PkgConfig::httplib
    spdlog::spdlog)

set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(TARGET forewarn POST_BUILD COMMAND forewarn write-manuals ${share})
install(DIRECTORY ${share}/man1 DESTINATION ${CMAKE_INSTALL_MANDIR} COMPONENT runtime)
install(DIRECTORY ${share}/completions DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion
  COMPONENT runtime)
