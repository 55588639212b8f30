forewarn_library(forewarn_verdict
  DEPS forewarn_common forewarn_forecast forewarn_measure forewarn_messages forewarn_rules
    forewarn_statistics ${ABSEIL} fmt::fmt)
