forewarn_test(learners_test
  DEPS forewarn_common forewarn_learners forewarn_random_table ${LIBSVM})
# The plain versions are too slow to run unoptimised.
target_compile_options(learners_test PRIVATE -O1)
