#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "server/rpc/server.h"

namespace CLI {
class App;
}

namespace forewarn {

struct ServerFlags {
  ServerOptions server;
  size_t cache_mib = server.cache_bytes >> 20;
  int64_t overdue_seconds = server.overdue_after.count();
  std::string log_level = "info";
  bool log_json = false;
  bool check_health = false;
};

// The command line of forewarn-server, bound to `flags`. Its man page is written from this.
std::shared_ptr<CLI::App> ServerCommandLine(ServerFlags& flags);

// Gives an exit code if the program should end, having printed the help or what is wrong.
std::optional<int> ParseServerFlags(int argc, const char* const* argv, ServerFlags& flags);

}  // namespace forewarn
