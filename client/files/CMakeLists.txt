find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

forewarn_library(forewarn_files HOT
  SOURCES arff.cc body.cc bookkeeping.cc column_finder.cc csv.cc data_file.cc export_writer.cc
    feature_types.cc headings.cc label_column.cc labels.cc layout.cc names.cc profile.cc roles.cc
    sheet.cc source.cc text.cc values.cc
  DEPS forewarn_rules absl::flat_hash_map absl::statusor absl::strings absl::time fmt::fmt
    ZLIB::ZLIB ${CSV_LIBRARY} ${RE2_LIBRARY} ${UTF8PROC_LIBRARY})

