#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"

struct addrinfo;

namespace forewarn {

// Accepts TCP connections, and turns away those that would leave the process short of files.
// gRPC's own listener takes them all, and after one failure to accept never accepts again.
class Listener {
 public:
  // Takes over a connection that came in on a listening socket. Both are file descriptors.
  using Handler = std::function<void(int listening_socket, int connection)>;

  // Stations leave files for the database and for health checks, which leave half as many.
  enum class Clients { kStations, kHealthChecks };

  // Listens on every address of HOST:PORT, where port 0 picks a free one.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(const std::string& address, Clients clients,
                                                        Handler handler);
  ~Listener();

  int port() const { return port_; }
  int64_t refusals() const { return refusals_; }

  // Whether a connection would be accepted now.
  bool HasRoom() const;

 private:
  Listener(Clients clients, Handler handler) : clients_(clients), handler_(std::move(handler)) {}

  // Gives 0 or an errno.
  int Bind(const addrinfo& address);
  void AcceptUntilStopped(int socket, const std::stop_token& stop);
  bool Allows(int descriptor) const;

  const Clients clients_;
  const Handler handler_;
  int port_ = 0;
  std::atomic<int64_t> refusals_ = 0;
  std::vector<int> sockets_;
  std::vector<std::jthread> threads_;
};

// What `ulimit -n` allows this process.
int FileLimit();

}  // namespace forewarn
