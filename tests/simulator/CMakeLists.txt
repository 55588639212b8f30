forewarn_test(simulator_test SOURCES simulator_test.cc DEPS forewarn_simulator)

add_test(NAME demo COMMAND ${CMAKE_COMMAND} -E env --modify PATH=path_list_prepend:$<TARGET_FILE_DIR:forewarn>
  ${PROJECT_SOURCE_DIR}/examples/with_server.sh ${PROJECT_SOURCE_DIR}/examples/demo.sh)
set_tests_properties(demo PROPERTIES TIMEOUT 600 PASS_REGULAR_EXPRESSION
  "\nlearnable +TARGET_MET.*\nmissing-information +STOP.*\nrandom-labels +STOP.*Wrote the classifier.*\nCONFIRMED.*Now try")
