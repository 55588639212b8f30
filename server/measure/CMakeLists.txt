forewarn_library(forewarn_measure HOT
  DEPS forewarn_common forewarn_estimation forewarn_learners forewarn_messages forewarn_rules forewarn_statistics
    forewarn_table ${ABSEIL})
