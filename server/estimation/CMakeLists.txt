forewarn_library(forewarn_estimation HOT
  SOURCES effort.cc splits.cc trials.cc votes.cc
  DEPS forewarn_learners absl::statusor absl::strings Threads::Threads)
