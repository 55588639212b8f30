set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS board.js style.css)
file(READ board.js board_script)
file(READ style.css style_sheet)
configure_file(assets.h.in ${PROJECT_BINARY_DIR}/generated/client/views/assets.h @ONLY)

find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
forewarn_library(forewarn_views
  DEPS forewarn_api forewarn_common forewarn_messages forewarn_rules ${ABSEIL} fmt::fmt
    ${UTF8PROC_LIBRARY})
target_include_directories(forewarn_views SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(forewarn_views PUBLIC FOREWARN_VERSION="${PROJECT_VERSION}")
# Formatting a page is quick, and optimising it further only slows the build.
target_compile_options(forewarn_views PRIVATE $<$<CONFIG:Release>:-O1>)
