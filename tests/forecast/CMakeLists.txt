forewarn_test(forecast_test
  DEPS forewarn_calibration forewarn_campaigns forewarn_forecast forewarn_rules forewarn_verdict
    ${ABSEIL})
