forewarn_library(forewarn_table HOT
  SOURCES column.cc exact_copies.cc groups.cc near_copies.cc table.cc
  DEPS forewarn_messages)
