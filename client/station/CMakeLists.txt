find_package(ZLIB REQUIRED)

forewarn_library(forewarn_channel
  SOURCES channel.cc
  DEPS forewarn_common forewarn_grpc forewarn_rules forewarn_tls ${ABSEIL})

forewarn_library(forewarn_station
  SOURCES spool.cc station_client.cc
  DEPS forewarn_api forewarn_channel forewarn_common forewarn_grpc forewarn_messages forewarn_rules
    ${ABSEIL} fmt::fmt Threads::Threads ZLIB::ZLIB)
target_compile_features(forewarn_station PUBLIC cxx_std_20)
add_library(forewarn::station ALIAS forewarn_station)
