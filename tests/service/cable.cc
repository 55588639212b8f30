#include "tests/service/cable.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "common/address.h"

namespace forewarn {
namespace {

constexpr int kPollMilliseconds = 20;

sockaddr_in Loopback(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

// Gives the bytes passed on, or 0 if either end has closed.
ssize_t Pass(int from, int to) {
  std::array<char, 2048> bytes{};
  const ssize_t count = read(from, bytes.data(), bytes.size());
  return count > 0 && send(to, bytes.data(), count, MSG_NOSIGNAL) == count ? count : 0;
}

}  // namespace

Cable::Cable(const std::string& server_address)
    : server_port_(HostPort::Parse(server_address)->port),
      listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in own = Loopback(0);
  socklen_t size = sizeof(own);
  auto* name = reinterpret_cast<sockaddr*>(&own);
  if (bind(listener_, name, size) != 0 || listen(listener_, 4) != 0 ||
      getsockname(listener_, name, &size) != 0) {
    throw std::runtime_error("cannot listen");
  }
  address_ = "127.0.0.1:" + std::to_string(ntohs(own.sin_port));
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      pollfd waiting{listener_, POLLIN, 0};
      if (poll(&waiting, 1, kPollMilliseconds) != 1) continue;
      const int client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
      Relay(client, stop);
      close(client);
    }
  });
}

Cable::~Cable() {
  thread_ = {};
  close(listener_);
}

void Cable::Relay(int client, const std::stop_token& stop) {
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in target = Loopback(server_port_);
  bool open = connect(server, reinterpret_cast<const sockaddr*>(&target), sizeof(target)) == 0;
  for (int64_t carried = 0; open && !stop.stop_requested();) {
    std::array<pollfd, 2> ends{{{client, POLLIN, 0}, {server, POLLIN, 0}}};
    poll(ends.data(), ends.size(), kPollMilliseconds);
    if (ends[1].revents != 0) open = Pass(server, client) > 0;
    if (open && ends[0].revents != 0) {
      const ssize_t count = Pass(client, server);
      carried += count;
      total_carried_ += count;
      open = count > 0 && carried < budget_;
      if (carried >= budget_) ++breaks_;
    }
  }
  close(server);
}

}  // namespace forewarn
