foreach(package CLI11 GTest hwy nlohmann_json)
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
include(GoogleTest)
# Debian's, which has grpcio and Selenium.
find_program(FOREWARN_PYTHON python3 HINTS /usr/bin REQUIRED)

foreach(folder support common proto storage table learners weka estimation measure forecast verdict
    calibration model service files simulator views cli compatibility benchmarks studies)
  add_subdirectory(${folder})
endforeach()

get_property(targets GLOBAL PROPERTY FOREWARN_TARGETS)
foreach(target ${targets})
  string(APPEND lines ${target})
  foreach(property SOURCE_DIR SOURCES LINK_LIBRARIES)
    string(APPEND lines "\t$<TARGET_PROPERTY:${target},${property}>")
  endforeach()
  string(APPEND lines "\n")
endforeach()
file(GENERATE OUTPUT targets.tsv CONTENT "${lines}")
add_test(NAME layout
  COMMAND ${FOREWARN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/layout_test.py targets.tsv)
