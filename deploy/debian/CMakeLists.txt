include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The component "runtime" becomes forewarn.deb.
install(TARGETS forewarn forewarn-server COMPONENT runtime)
install(FILES ../forewarn.service DESTINATION lib/systemd/system COMPONENT runtime)
install(FILES ../alerts.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/forewarn COMPONENT runtime)
install(DIRECTORY ../../proto/forewarn DESTINATION ${CMAKE_INSTALL_DATADIR}/forewarn/proto
  COMPONENT runtime FILES_MATCHING PATTERN *.proto)

# The component "station" becomes libforewarn-dev.deb. Its headers keep their paths in the source
# tree, so that a station's code is the same under find_package and FetchContent.
set(include_root ${CMAKE_INSTALL_INCLUDEDIR}/forewarn)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/forewarn)
set_target_properties(forewarn_station PROPERTIES EXPORT_NAME station)
install(TARGETS forewarn_station forewarn_api forewarn_channel forewarn_grpc forewarn_messages
  forewarn_common forewarn_rules forewarn_tls
  EXPORT forewarn-targets COMPONENT station INCLUDES DESTINATION ${include_root})
install(DIRECTORY ../../client/station DESTINATION ${include_root}/client
  COMPONENT station FILES_MATCHING PATTERN *.h)
install(DIRECTORY ../../common ../../proto ${PROJECT_BINARY_DIR}/proto/forewarn DESTINATION ${include_root}
  COMPONENT station FILES_MATCHING PATTERN *.h)
install(EXPORT forewarn-targets NAMESPACE forewarn:: DESTINATION ${config_folder} COMPONENT station)
write_basic_package_version_file(forewarn-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES forewarn-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/forewarn-config-version.cmake
  DESTINATION ${config_folder} COMPONENT station)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Forewarn project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "early warnings for labelling campaigns")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL runtime station)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME forewarn)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION science)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION
  "A server and CLI that forecast a classifier's final error from the first labels.")
set(CPACK_DEBIAN_STATION_PACKAGE_NAME libforewarn-dev)
set(CPACK_DEBIAN_STATION_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_STATION_PACKAGE_DEPENDS
  "libfmt-dev, libgrpc++-dev, libprotobuf-dev, libssl-dev, protobuf-compiler-grpc, zlib1g-dev")
set(CPACK_DEBIAN_STATION_DESCRIPTION
  "The C++ library that sends an inspection station's labels to a Forewarn server.")
include(CPack)
