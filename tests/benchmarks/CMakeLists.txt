forewarn_program(learner_benchmark SOURCES against_weka.cc learner_benchmark.cc scaling.cc
  DEPS forewarn_forecast forewarn_simulator forewarn_weka)
target_compile_definitions(learner_benchmark PRIVATE FOREWARN_CLI="$<TARGET_FILE:forewarn>")
add_dependencies(learner_benchmark forewarn)
