find_package(Boost CONFIG REQUIRED)

forewarn_library(forewarn_table HOT DEPS forewarn_common forewarn_messages Boost::headers)
