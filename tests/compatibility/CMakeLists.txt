add_test(NAME compatibility COMMAND ${FOREWARN_PYTHON} -B -m tests.compatibility.compatibility_test
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(compatibility PROPERTIES TIMEOUT 600
  ENVIRONMENT FOREWARN_PROGRAMS=$<TARGET_FILE_DIR:forewarn>)
