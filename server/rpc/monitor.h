#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <thread>

namespace forewarn {

class Database;
class Listener;
class TlsFiles;

// Looks after a running server twice a second, for the faults that no call would bring to light.
// It logs each when it begins and when it ends.
class Monitor {
 public:
  // `tls` is null without TLS. `set_serving` is told whether a new client can connect: before this
  // returns, and after each change.
  Monitor(Database& database, const Listener& listener, TlsFiles* tls,
          std::function<void(bool)> set_serving);

 private:
  void CheckClients();
  void CheckDatabase();
  // Why a new client cannot connect; empty if it can.
  std::string FindObstacle();

  Database& database_;
  const Listener& listener_;
  TlsFiles* const tls_;
  const std::function<void(bool)> set_serving_;

  // What the last look found.
  std::string obstacle_;
  int64_t refusals_ = 0;
  bool expires_soon_ = false;
  bool log_held_ = false;

  std::jthread thread_;
};

}  // namespace forewarn
