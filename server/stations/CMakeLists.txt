find_package(spdlog CONFIG REQUIRED)

forewarn_library(forewarn_stations
  DEPS forewarn_api forewarn_calibration forewarn_common forewarn_estimation forewarn_forecast
    forewarn_learners forewarn_measure forewarn_messages forewarn_model forewarn_onnx
    forewarn_rules forewarn_storage
    forewarn_table forewarn_verdict ${ABSEIL} fmt::fmt spdlog::spdlog Threads::Threads)
