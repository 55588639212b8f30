forewarn_test(forecast_test
  SOURCES calibrate_test.cc campaign_test.cc forecast_test.cc linear_fit_test.cc measure_test.cc
    nearest_curves_test.cc signals_test.cc term_selection_test.cc verdict_test.cc
  DEPS forewarn_known_floors)
