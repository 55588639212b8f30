forewarn_test(storage_test
  SOURCES damage_test.cc database_test.cc fault_test.cc faulty_disk.cc
  DEPS forewarn_common forewarn_storage forewarn_test_api SQLite::SQLite3)
target_compile_definitions(storage_test PRIVATE
  FOREWARN_DATABASES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/databases")
