forewarn_library(forewarn_simulator HOT SOURCES features.cc flaws.cc image.cc simulator.cc
  DEPS forewarn_messages absl::statusor fmt::fmt)
