#pragma once

#include <string>

namespace forewarn {

inline constexpr char kDefaultAddress[] = "127.0.0.1:50051";

// Whether HOST:PORT can only be reached from this machine.
bool IsLoopback(const std::string& address);

}  // namespace forewarn
