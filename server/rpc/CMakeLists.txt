find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
# Its CMake package would also ask for curl's and civetweb's headers.
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-pull)

add_library(forewarn_wire STATIC wire.proto)
target_link_libraries(forewarn_wire PUBLIC protobuf::libprotobuf)
target_include_directories(forewarn_wire SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
protobuf_generate(TARGET forewarn_wire LANGUAGE cpp)

forewarn_library(forewarn_rpc
  DEPS forewarn_api forewarn_common forewarn_grpc forewarn_rules forewarn_stations forewarn_storage
    forewarn_wire ${ABSEIL} gRPC::grpc++_reflection OpenSSL::Crypto PkgConfig::prometheus)
