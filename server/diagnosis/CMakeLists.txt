find_package(Boost CONFIG REQUIRED)

forewarn_library(forewarn_diagnosis HOT
  SOURCES
    advice.cc agreement.cc consensus.cc cross_validation.cc diagnosis.cc drift.cc drift_causes.cc
    evidence.cc findings.cc giveaway.cc label_order.cc label_review.cc limits.cc operators.cc rate_forecast.cc
    statistics.cc thresholds.cc wording.cc
  DEPS forewarn_estimation absl::strings Boost::headers fmt::fmt)

# GCC 12 at -O3 warns of an overflow inside fmt, on correct code.
set_source_files_properties(wording.cc PROPERTIES COMPILE_OPTIONS -O2)
