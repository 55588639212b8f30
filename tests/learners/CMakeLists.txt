forewarn_library(forewarn_random_table SOURCES random_table.cc DEPS forewarn_estimation GTest::gtest)

forewarn_test(learners_test
  SOURCES estimation_test.cc learners_test.cc table_test.cc
  DEPS forewarn_random_table)

forewarn_test(plain_learners_test
  SOURCES plain_ensembles_test.cc plain_numeric_test.cc plain_rules_test.cc split_scanner_test.cc
  DEPS forewarn_random_table)
# The plain versions are too slow to run unoptimised.
target_compile_options(plain_learners_test PRIVATE -O1)
