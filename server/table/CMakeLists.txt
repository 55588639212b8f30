find_package(Boost CONFIG REQUIRED)

forewarn_library(forewarn_table HOT DEPS forewarn_common forewarn_messages forewarn_rules Boost::headers)
