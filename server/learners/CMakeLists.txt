find_package(hwy CONFIG REQUIRED)
find_library(LIBSVM svm REQUIRED)

forewarn_library(forewarn_learners HOT
  DEPS forewarn_common forewarn_table ${ABSEIL} Eigen3::Eigen hwy::hwy ${LIBSVM})
# Vectors of unknown size cannot be kept in arrays. NEON serves those processors.
target_compile_definitions(forewarn_learners PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
# Lets lrint and sqrt be single instructions.
target_compile_options(forewarn_learners PRIVATE -fno-math-errno)
