#pragma once

#include <optional>
#include <string>

#include "common/address.h"

namespace CLI {
class App;
}

namespace forewarn::cli {

// How to reach the server.
struct ConnectionOptions {
  std::string address = kDefaultAddress;
  std::string certificate_file;
  std::string token_file;
  std::optional<double> timeout_seconds;
};

// What every command is given besides its own options.
struct Context {
  ConnectionOptions connection;
  bool json = false;
  // The definition of the whole command line, for the commands that document it.
  const CLI::App* program = nullptr;
};

}  // namespace forewarn::cli
