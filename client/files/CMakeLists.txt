find_package(EXPAT REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)

forewarn_library(forewarn_files HOT
  DEPS forewarn_common forewarn_messages forewarn_rules ${ABSEIL} EXPAT::EXPAT fmt::fmt ZLIB::ZLIB
    ${CSV_LIBRARY} ${RE2_LIBRARY} ${UTF8PROC_LIBRARY} ${ZIP_LIBRARY})
