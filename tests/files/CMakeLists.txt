forewarn_test(files_test
  SOURCES arff_test.cc columns_test.cc files_fuzzer.cc labels_test.cc mapping_test.cc
    round_trip_test.cc saved_forms_test.cc
  DEPS forewarn_common forewarn_files forewarn_rules forewarn_views ${ABSEIL} fmt::fmt ZLIB::ZLIB)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  forewarn_program(files-fuzzer SOURCES files_fuzzer.cc DEPS forewarn_files forewarn_views)
  target_link_options(files-fuzzer PRIVATE -fsanitize=fuzzer)
endif()
