#pragma once

#include <string>

// Lines for spdlog's default logger, whose headers are slow to compile. Users' text must be Quoted.

namespace forewarn {

void LogInfo(const std::string& line);
void LogWarning(const std::string& line);
void LogError(const std::string& line);

}  // namespace forewarn
