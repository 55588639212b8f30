forewarn_library(forewarn_diagnosis_campaigns
  SOURCES campaign.cc lines.cc scenarios.cc
  DEPS forewarn_forecast forewarn_known_floors)

forewarn_test(diagnosis_test
  SOURCES diagnosis_test.cc groups_test.cc scenario_test.cc statistics_test.cc
  DEPS forewarn_diagnosis_campaigns)

forewarn_program(diagnosis_study
  SOURCES study/cost.cc study/limits.cc study/main.cc study/order.cc study/suspects.cc
    study/true_rates.cc
  DEPS forewarn_corpus forewarn_diagnosis_campaigns)
