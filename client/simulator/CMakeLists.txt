forewarn_library(forewarn_simulator HOT DEPS forewarn_common forewarn_messages ${ABSEIL} fmt::fmt)
