find_package(GTest CONFIG REQUIRED)
include(GoogleTest)
# Debian's, which has grpcio and Selenium.
find_program(FOREWARN_PYTHON python3 HINTS /usr/bin REQUIRED)

foreach(folder support common storage table learners weka estimation measure forecast verdict
    calibration service files simulator cli benchmarks studies)
  add_subdirectory(${folder})
endforeach()
