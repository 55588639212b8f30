forewarn_library(forewarn_calibration HOT
  DEPS forewarn_common forewarn_estimation forewarn_forecast forewarn_learners forewarn_measure
    forewarn_messages forewarn_rules forewarn_statistics forewarn_table forewarn_verdict ${ABSEIL}
    Eigen3::Eigen fmt::fmt)

# A file with flags of its own is compiled alone, so a refit rebuilds nothing else.
set(shipped ${CMAKE_CURRENT_SOURCE_DIR}/shipped)
set_source_files_properties(shipped.cc PROPERTIES
  COMPILE_DEFINITIONS FOREWARN_SHIPPED_DIRECTORY="${shipped}")
# Neither make nor a compiler cache sees what the assembler includes, so its hashes become flags.
foreach(name calibration records)
  file(SHA256 ${shipped}/${name}.pb.gz hash)
  set_property(SOURCE shipped.cc APPEND PROPERTY COMPILE_DEFINITIONS
    FOREWARN_${name}_HASH="${hash}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shipped}/${name}.pb.gz)
endforeach()
