forewarn_library(forewarn_forecast
  DEPS forewarn_common forewarn_learners forewarn_measure forewarn_messages forewarn_statistics
    ${ABSEIL})
