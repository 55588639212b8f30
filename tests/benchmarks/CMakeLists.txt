forewarn_program(learner_benchmark SOURCES against_weka.cc learner_benchmark.cc live_campaign.cc
    scaling.cc
  DEPS forewarn_calibration forewarn_estimation forewarn_learners forewarn_measure
    forewarn_common forewarn_random_table forewarn_simulator forewarn_table forewarn_verdict
    forewarn_weka ${ABSEIL} fmt::fmt)
target_compile_definitions(learner_benchmark PRIVATE FOREWARN_CLI="$<TARGET_FILE:forewarn>")
add_dependencies(learner_benchmark forewarn)

forewarn_program(load-benchmark
  SOURCES load_calls.cc load_limits.cc load_main.cc load_predictions.cc load_stations.cc
  DEPS forewarn_common forewarn_measure forewarn_messages forewarn_rpc forewarn_server_process
    forewarn_simulator forewarn_stations forewarn_storage forewarn_test_api fmt::fmt)
