#pragma once

// `case FOREWARN_PLACEHOLDERS(v1::Verdict):` handles the two values that protoc adds to every enum.
// The switch then needs no default, so it fails to compile when the enum gains a value. Values from
// a newer peer match no case, and reach the code after the switch.
#define FOREWARN_PLACEHOLDERS(Enum) \
  Enum##_INT_MIN_SENTINEL_DO_NOT_USE_ : case Enum##_INT_MAX_SENTINEL_DO_NOT_USE_
