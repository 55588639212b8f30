forewarn_library(forewarn_common
  SOURCES address.cc file.cc number_format.cc shell_word.cc
  DEPS ${ABSEIL} fmt::fmt)

# The station library does without it, and so without Boost.
if(PROJECT_IS_TOP_LEVEL)
  find_package(Boost CONFIG REQUIRED)
  forewarn_library(forewarn_statistics HOT SOURCES statistics.cc DEPS Boost::headers)
endif()
