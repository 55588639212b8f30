forewarn_library(forewarn_common
  SOURCES address.cc file.cc number_format.cc process_limits.cc shell_word.cc steering.cc
  DEPS ${ABSEIL} fmt::fmt)

find_package(OpenSSL REQUIRED)
forewarn_library(forewarn_tls SOURCES tls.cc DEPS forewarn_common ${ABSEIL} gRPC::grpc++ OpenSSL::Crypto)

# The station library does without these, and so without Boost and an HTTP server.
if(PROJECT_IS_TOP_LEVEL)
  find_package(Boost CONFIG REQUIRED)
  forewarn_library(forewarn_statistics HOT SOURCES statistics.cc DEPS Boost::headers)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
  forewarn_library(forewarn_http_server SOURCES http_server.cc
    DEPS forewarn_common PkgConfig::httplib)
endif()
