#pragma once

#include <cstddef>
#include <cstdint>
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

// The command line of forewarn-server, for parsing and for its man page.
void DeclareServerFlags(CLI::App& app, ServerFlags& flags);

}  // namespace forewarn
