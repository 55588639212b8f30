# Each function takes NAME [SOURCES ...] DEPS .... Without SOURCES, the target gets every .cc file
# in the current folder and below. DEPS must name each library whose headers those files include,
# which tests/layout_test.py checks.

function(forewarn_add_target name)
  cmake_parse_arguments(arg "LIBRARY;HOT" "" "SOURCES;DEPS" ${ARGN})
  if(NOT arg_SOURCES)
    file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS *.cc)
  endif()
  if(arg_LIBRARY)
    add_library(${name} STATIC ${arg_SOURCES})
    target_link_libraries(${name} PUBLIC ${arg_DEPS})
  else()
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_DEPS})
  endif()
  set_property(GLOBAL APPEND PROPERTY FOREWARN_TARGETS ${name})

  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # With -Wswitch, a switch that has no default must name every value of its enum.
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wshadow -Werror=switch
    $<$<BOOL:${FOREWARN_WARNINGS_AS_ERRORS}>:-Werror>)
  # Fused multiply-adds round differently, and a checkpoint must not depend on the processor.
  target_compile_options(${name} PRIVATE -ffp-contract=off)
  # When optimising, GCC 12 raises the first two inside std::string and fmt, on correct code. The
  # third takes the files of a unity build for headers.
  target_compile_options(${name} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-stringop-overflow -Wno-subobject-linkage>
    $<$<CXX_COMPILER_ID:Clang>:-Wthread-safety>)
  if(arg_HOT AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_compile_options(${name} PRIVATE -O3)
  endif()

  # Most of a file's compile time goes into library headers, so a folder's files share one pass.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${FOREWARN_UNITY_BUILD}
    UNITY_BUILD_MODE GROUP)
  foreach(source ${arg_SOURCES})
    get_filename_component(source ${source} ABSOLUTE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    # Highway compiles a file once for each instruction set by including it again.
    file(STRINGS ${source} uses_highway REGEX "hwy/foreach_target.h")
    if(NOT uses_highway)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# HOT marks number crunching, which is optimised in every build type so that tests stay quick.
function(forewarn_library name)
  forewarn_add_target(${name} LIBRARY ${ARGN})
endfunction()

function(forewarn_program name)
  forewarn_add_target(${name} ${ARGN})
endfunction()

# A GoogleTest program, each of whose cases is a CTest test.
function(forewarn_test name)
  forewarn_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main)
  # Optimising GoogleTest's templates costs more time than it saves.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endfunction()
