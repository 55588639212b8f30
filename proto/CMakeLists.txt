# The messages are the project's shared vocabulary and need no gRPC.
add_library(forewarn_messages STATIC
  forewarn/v1/calibration.proto
  forewarn/v1/checkpoint.proto
  forewarn/v1/diagnosis.proto
  forewarn/v1/measurement.proto
  forewarn/v1/sample.proto
  forewarn/v1/settings.proto)
target_link_libraries(forewarn_messages PUBLIC protobuf::libprotobuf)
target_include_directories(forewarn_messages SYSTEM PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_compile_options(forewarn_messages PRIVATE -O2)
protobuf_generate(TARGET forewarn_messages LANGUAGE cpp)
