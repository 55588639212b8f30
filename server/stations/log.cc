#include "server/stations/log.h"

#include <spdlog/spdlog.h>

namespace forewarn {

void LogInfo(const std::string& line) { spdlog::info(line); }

void LogWarning(const std::string& line) { spdlog::warn(line); }

}  // namespace forewarn
