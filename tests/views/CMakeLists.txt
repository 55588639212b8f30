forewarn_test(views_test DEPS forewarn_api forewarn_campaigns forewarn_known_floors forewarn_rules
  forewarn_views ${ABSEIL})
