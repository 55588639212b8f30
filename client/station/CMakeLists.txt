forewarn_library(forewarn_channel
  SOURCES channel.cc
  DEPS forewarn_grpc forewarn_rules)
