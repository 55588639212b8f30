foreach(name acting board_page classifier commands faults files follow manual next offline
    report_page)
  add_test(NAME cli.${name} COMMAND ${FOREWARN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(cli.${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT FOREWARN_PROGRAMS=$<TARGET_FILE_DIR:forewarn>)
endforeach()
