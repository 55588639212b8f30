forewarn_test(table_test
  DEPS forewarn_common forewarn_random_table forewarn_table)
