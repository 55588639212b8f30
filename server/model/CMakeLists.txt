forewarn_library(forewarn_model HOT
  DEPS forewarn_api forewarn_common forewarn_estimation forewarn_learners forewarn_measure forewarn_messages
    forewarn_rules forewarn_statistics forewarn_table ${ABSEIL} fmt::fmt)
