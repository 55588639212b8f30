# The messages are the project's shared vocabulary and need no gRPC.
add_library(forewarn_messages STATIC
  forewarn/v1/calibration.proto
  forewarn/v1/checkpoint.proto
  forewarn/v1/column_mapping.proto
  forewarn/v1/diagnosis.proto
  forewarn/v1/measurement.proto
  forewarn/v1/reason.proto
  forewarn/v1/sample.proto
  forewarn/v1/settings.proto)
target_link_libraries(forewarn_messages PUBLIC protobuf::libprotobuf)
target_include_directories(forewarn_messages SYSTEM PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_compile_options(forewarn_messages PRIVATE -O2)
protobuf_generate(TARGET forewarn_messages LANGUAGE cpp)

# The resources and requests of the API, still without gRPC.
add_library(forewarn_api STATIC
  forewarn/v1/admin.proto
  forewarn/v1/classifier.proto
  forewarn/v1/ingest.proto
  forewarn/v1/station.proto
  forewarn/v1/suggestion.proto)
target_link_libraries(forewarn_api PUBLIC forewarn_messages)
protobuf_generate(TARGET forewarn_api LANGUAGE cpp)

add_library(forewarn_grpc STATIC forewarn/v1/service.proto)
target_link_libraries(forewarn_grpc PUBLIC forewarn_api gRPC::grpc++)
# Generated stubs only forward calls.
target_compile_options(forewarn_grpc PRIVATE $<$<CONFIG:Release>:-O1>)
protobuf_generate(TARGET forewarn_grpc LANGUAGE cpp)
protobuf_generate(TARGET forewarn_grpc LANGUAGE grpc GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")

set_property(GLOBAL APPEND PROPERTY FOREWARN_TARGETS forewarn_messages forewarn_api forewarn_grpc)

forewarn_library(forewarn_rules DEPS forewarn_common forewarn_messages ${ABSEIL} fmt::fmt)
