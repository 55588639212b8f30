# Gives one of our own targets the project's warnings and include root.
function(forewarn_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # Fused multiply-adds round differently, and a checkpoint must not depend on the processor.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -ffp-contract=off
    $<$<BOOL:${FOREWARN_WARNINGS_AS_ERRORS}>:-Werror>)
  # When optimising, GCC 12 raises these inside std::string and fmt, on correct code.
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-stringop-overflow>)
endfunction()

# forewarn_library(NAME [HOT] SOURCES ... DEPS ...)
# HOT marks number crunching, which is optimised in every build type so that tests stay quick.
function(forewarn_library name)
  cmake_parse_arguments(arg "HOT" "" "SOURCES;DEPS" ${ARGN})
  add_library(${name} STATIC ${arg_SOURCES})
  forewarn_configure(${name})
  target_link_libraries(${name} PUBLIC ${arg_DEPS})
  if(arg_HOT)
    target_compile_options(${name} PRIVATE -O3)
  endif()
endfunction()

# forewarn_program(NAME SOURCES ... DEPS ...)
function(forewarn_program name)
  cmake_parse_arguments(arg "" "" "SOURCES;DEPS" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  forewarn_configure(${name})
  target_link_libraries(${name} PRIVATE ${arg_DEPS})
endfunction()

# forewarn_test(NAME SOURCES ... DEPS ...): a GoogleTest program, each case a CTest test.
function(forewarn_test name)
  forewarn_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main)
  # Optimising GoogleTest's templates costs more time than it saves.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endfunction()
