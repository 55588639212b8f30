forewarn_test(learners_test DEPS forewarn_random_table)
# The plain versions are too slow to run unoptimised.
target_compile_options(learners_test PRIVATE -O1)
