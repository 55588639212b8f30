forewarn_test(verdict_test
  DEPS forewarn_campaigns forewarn_common forewarn_known_floors forewarn_measure forewarn_rules
    forewarn_table forewarn_verdict)
