forewarn_library(forewarn_forecast HOT
  SOURCES accuracy.cc bias_line.cc bounds.cc calibrate.cc curve.cc error_fit.cc error_model.cc
    forecast.cc forecaster.cc formula.cc inputs.cc linear_fit.cc measure.cc nearest_curves.cc
    neighbors.cc outcomes.cc packing.cc record.cc shipped.cc signals.cc validation.cc verdict.cc
  DEPS forewarn_diagnosis forewarn_estimation forewarn_messages absl::statusor absl::strings)
target_link_libraries(forewarn_forecast PRIVATE Eigen3::Eigen fmt::fmt)

set(shipped ${CMAKE_CURRENT_SOURCE_DIR}/shipped)
set_source_files_properties(shipped.cc PROPERTIES
  COMPILE_DEFINITIONS FOREWARN_SHIPPED_DIRECTORY="${shipped}"
  OBJECT_DEPENDS "${shipped}/calibration.pb.gz;${shipped}/records.pb.gz")
