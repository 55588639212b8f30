find_package(nlohmann_json CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)

file(GLOB model_sources CONFIGURE_DEPENDS *.cc)
forewarn_library(forewarn_model HOT SOURCES ${model_sources}
  DEPS forewarn_api forewarn_common forewarn_estimation forewarn_learners forewarn_measure
    forewarn_messages forewarn_rules forewarn_statistics forewarn_table forewarn_verdict ${ABSEIL}
    fmt::fmt)

file(GLOB onnx_sources CONFIGURE_DEPENDS onnx/*.cc)
forewarn_library(forewarn_onnx SOURCES ${onnx_sources}
  DEPS forewarn_learners forewarn_model forewarn_rules ${ABSEIL} fmt::fmt
    nlohmann_json::nlohmann_json onnx_proto)
# Writing a file is quick, and optimising it further only slows the build.
target_compile_options(forewarn_onnx PRIVATE $<$<CONFIG:Release>:-O1>)
