forewarn_library(forewarn_table HOT
  SOURCES column.cc groups.cc table.cc
  DEPS forewarn_messages)
