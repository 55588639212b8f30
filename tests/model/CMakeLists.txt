forewarn_test(model_test
  DEPS forewarn_campaigns forewarn_common forewarn_known_floors forewarn_learners forewarn_model
    forewarn_random_table)
