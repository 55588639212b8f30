forewarn_test(measure_test
  DEPS forewarn_calibration forewarn_campaigns forewarn_common forewarn_estimation forewarn_measure
    forewarn_rules forewarn_table forewarn_verdict ${ABSEIL})
