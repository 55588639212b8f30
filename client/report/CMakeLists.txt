set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS board.js style.css)
file(READ board.js board_script)
file(READ style.css style_sheet)
configure_file(assets.h.in ${PROJECT_BINARY_DIR}/generated/client/report/assets.h @ONLY)

forewarn_library(forewarn_report
  SOURCES curve_chart.cc diagnosis_sections.cc html.cc sections.cc station_text.cc svg_charts.cc
    terminal.cc wording.cc
  DEPS forewarn_api forewarn_rules absl::time)
target_include_directories(forewarn_report SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(forewarn_report PUBLIC FOREWARN_VERSION="${PROJECT_VERSION}")
