find_package(Java REQUIRED COMPONENTS Development)
include(UseJava)
find_jar(WEKA_JAR weka)
if(NOT WEKA_JAR)
  message(FATAL_ERROR "The tests need Debian's weka package; ./run test installs it.")
endif()
add_jar(weka_driver SOURCES WekaDriver.java INCLUDE_JARS ${WEKA_JAR})
get_target_property(driver_jar weka_driver JAR_FILE)

forewarn_library(forewarn_weka SOURCES agreement.cc command.cc corpus.cc weka.cc
  DEPS forewarn_common forewarn_estimation forewarn_files forewarn_table absl::time fmt::fmt)
target_compile_definitions(forewarn_weka PRIVATE
  FOREWARN_JAVA="${Java_JAVA_EXECUTABLE}" FOREWARN_WEKA_CLASS_PATH="${driver_jar}:${WEKA_JAR}")
add_dependencies(forewarn_weka weka_driver)

forewarn_test(weka_test SOURCES weka_test.cc
  DEPS forewarn_common forewarn_messages forewarn_weka)
target_compile_definitions(weka_test PRIVATE FOREWARN_WEKA_CACHE="${CMAKE_CURRENT_BINARY_DIR}/jobs")
