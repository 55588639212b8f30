forewarn_library(forewarn_forecast HOT
  SOURCES accuracy.cc bias_line.cc bounds.cc calibrate.cc cases.cc column_detail.cc curve.cc
    error_fit.cc error_model.cc forecast.cc forecaster.cc formula.cc inputs.cc linear_fit.cc
    measure.cc nearest_curves.cc neighbors.cc outcomes.cc packing.cc record.cc record_check.cc
    shared_values.cc shipped.cc signals.cc term_selection.cc validation.cc verdict.cc width_fit.cc
  DEPS forewarn_diagnosis forewarn_estimation forewarn_messages absl::statusor absl::strings)
target_link_libraries(forewarn_forecast PRIVATE Eigen3::Eigen fmt::fmt)

set(shipped ${CMAKE_CURRENT_SOURCE_DIR}/shipped)
set_source_files_properties(shipped.cc PROPERTIES
  COMPILE_DEFINITIONS FOREWARN_SHIPPED_DIRECTORY="${shipped}")
# Neither make nor a compiler cache sees what the assembler includes, so its hashes become flags.
foreach(name calibration records)
  file(SHA256 ${shipped}/${name}.pb.gz hash)
  set_property(SOURCE shipped.cc APPEND PROPERTY COMPILE_DEFINITIONS ${name}_hash=${hash})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shipped}/${name}.pb.gz)
endforeach()
