#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>

namespace forewarn {

// A TCP relay to a server on loopback, which breaks on demand. It carries one connection at a time.
class Cable {
 public:
  explicit Cable(const std::string& server_address);
  ~Cable();

  const std::string& address() const { return address_; }

  // Breaks each later connection once it has carried this many bytes to the server.
  void BreakAfter(int64_t bytes) { budget_ = bytes; }
  // The bytes passed on to the server by all connections.
  int64_t total_carried() const { return total_carried_; }
  int breaks() const { return breaks_; }

 private:
  void Relay(int client, const std::stop_token& stop);

  const int server_port_;
  const int listener_;
  std::string address_;
  std::atomic<int64_t> budget_ = INT64_MAX;
  std::atomic<int64_t> total_carried_ = 0;
  std::atomic<int> breaks_ = 0;
  std::jthread thread_;
};

}  // namespace forewarn
