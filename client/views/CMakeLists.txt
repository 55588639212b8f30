foreach(asset board.css board.js page.css report.css)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/${asset})
  file(READ html/${asset} ${asset})
endforeach()
configure_file(html/assets.h.in ${PROJECT_BINARY_DIR}/generated/client/views/html/assets.h @ONLY)

find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
forewarn_library(forewarn_views
  DEPS forewarn_api forewarn_common forewarn_files forewarn_messages forewarn_rules ${ABSEIL} fmt::fmt
    ${UTF8PROC_LIBRARY})
target_include_directories(forewarn_views SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(forewarn_views PUBLIC FOREWARN_VERSION="${PROJECT_VERSION}")
# Formatting a page is quick, and optimising it further only slows the build.
target_compile_options(forewarn_views PRIVATE $<$<CONFIG:Release>:-O1>)
