forewarn_library(forewarn_estimation HOT
  DEPS forewarn_common forewarn_learners forewarn_rules forewarn_table ${ABSEIL} Threads::Threads)
