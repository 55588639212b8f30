find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
# Its CMake package would also ask for curl's and civetweb's headers.
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

add_library(forewarn_wire STATIC wire.proto)
target_link_libraries(forewarn_wire PUBLIC protobuf::libprotobuf)
target_include_directories(forewarn_wire SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
protobuf_generate(TARGET forewarn_wire LANGUAGE cpp)

forewarn_library(forewarn_rpc
  DEPS forewarn_api forewarn_common forewarn_grpc forewarn_http_server forewarn_rules
    forewarn_stations forewarn_storage forewarn_tls forewarn_wire ${ABSEIL} gRPC::grpc++_reflection
    OpenSSL::SSL PkgConfig::httplib PkgConfig::prometheus)

# gRPC serves health checks but installs no client for them. Debian's grpc-proto has their messages.
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS /usr/share/grpc-proto REQUIRED)
set(health ${CMAKE_CURRENT_BINARY_DIR}/grpc/health/v1/health)
add_custom_command(
  OUTPUT ${health}.pb.h ${health}.pb.cc ${health}.grpc.pb.h ${health}.grpc.pb.cc
  COMMAND protobuf::protoc -I ${GRPC_PROTO_DIR} --cpp_out=. --grpc_out=.
    --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> grpc/health/v1/health.proto
  DEPENDS ${GRPC_PROTO_DIR}/grpc/health/v1/health.proto)
add_library(forewarn_health STATIC ${health}.pb.cc ${health}.grpc.pb.cc)
target_link_libraries(forewarn_health PUBLIC gRPC::grpc++ protobuf::libprotobuf)
target_compile_options(forewarn_health PRIVATE -O0)
target_include_directories(forewarn_health SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
