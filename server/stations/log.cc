#include "server/stations/log.h"

#include <spdlog/spdlog.h>

namespace forewarn {

void LogInfo(const std::string& line) { spdlog::info(line); }

void LogWarning(const std::string& line) { spdlog::warn(line); }

void LogError(const std::string& line) { spdlog::error(line); }

}  // namespace forewarn
