#include "server/rpc/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstring>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "common/address.h"
#include "common/status_macros.h"

namespace forewarn {
namespace {

// A connection ends once its peer has acknowledged nothing for so long, as under gRPC's listener.
constexpr int kUnacknowledgedMilliseconds = 20'000;

// Ample for all connections to the database, a backup and the metrics.
constexpr int kSparedFiles = 256;

// The port lies at the same place in the addresses of IPv4 and IPv6.
in_port_t& PortOf(sockaddr_storage& address) {
  return reinterpret_cast<sockaddr_in&>(address).sin_port;
}

void SetOption(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof(value));
}

absl::Status CannotListen(const std::string& address, const std::string& cause) {
  return absl::UnavailableError(absl::StrCat("cannot listen on ", address, ": ", cause));
}

}  // namespace

int FileLimit() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return static_cast<int>(std::min<rlim_t>(files.rlim_cur, INT_MAX));
}

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const std::string& address,
                                                         Clients clients, Handler handler) {
  FOREWARN_ASSIGN_OR_RETURN(const HostPort place, HostPort::Parse(address));
  const std::string host = place.BareHost();
  // Either wildcard stands for both IPv4 and IPv6.
  const bool wildcard = host == "0.0.0.0" || host == "::";
  addrinfo hints{};
  hints.ai_flags = AI_PASSIVE;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(wildcard ? nullptr : host.c_str(), "0", &hints, &found);
      error != 0) {
    return CannotListen(address, gai_strerror(error));
  }
  const absl::Cleanup release = [found] { freeaddrinfo(found); };

  std::unique_ptr<Listener> listener(new Listener(clients, std::move(handler)));
  listener->port_ = place.port;
  int error = 0;
  for (const addrinfo* entry = found; entry != nullptr && error != EADDRINUSE;
       entry = entry->ai_next) {
    // /etc/hosts can list an address twice.
    const addrinfo* same = found;
    while (same->ai_addrlen != entry->ai_addrlen ||
           std::memcmp(same->ai_addr, entry->ai_addr, entry->ai_addrlen) != 0) {
      same = same->ai_next;
    }
    if (same == entry) error = listener->Bind(*entry);
  }
  // A name may have an address that cannot be used, as on a machine without IPv6.
  if (error == EADDRINUSE || listener->sockets_.empty()) {
    return CannotListen(address, std::generic_category().message(error));
  }
  for (const int socket : listener->sockets_) {
    listener->threads_.emplace_back([self = listener.get(), socket](const std::stop_token& stop) {
      self->AcceptUntilStopped(socket, stop);
    });
  }
  return listener;
}

Listener::~Listener() {
  threads_.clear();
  for (const int socket : sockets_) close(socket);
}

int Listener::Bind(const addrinfo& address) {
  const int descriptor = socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return errno;
  SetOption(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
  if (address.ai_family == AF_INET6) SetOption(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 1);
  sockaddr_storage storage{};
  std::memcpy(&storage, address.ai_addr, address.ai_addrlen);
  PortOf(storage) = htons(port_);
  auto* name = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = address.ai_addrlen;
  if (bind(descriptor, name, size) != 0 || listen(descriptor, SOMAXCONN) != 0 ||
      getsockname(descriptor, name, &size) != 0) {
    const int error = errno;
    close(descriptor);
    return error;
  }
  port_ = ntohs(PortOf(storage));
  sockets_.push_back(descriptor);
  return 0;
}

void Listener::AcceptUntilStopped(int socket, const std::stop_token& stop) {
  const std::stop_callback interrupt(stop, [socket] { shutdown(socket, SHUT_RDWR); });
  while (true) {
    // A blocked accept would already have chosen its descriptor, and Allows needs the lowest now.
    pollfd incoming{.fd = socket, .events = POLLIN, .revents = 0};
    poll(&incoming, 1, -1);
    const int connection = accept4(socket, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (connection < 0) {
      if (stop.stop_requested()) return;
      // The system is short of files or memory, and the client waits in the socket's queue.
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    } else if (Allows(connection)) {
      SetOption(connection, IPPROTO_TCP, TCP_NODELAY, 1);
      SetOption(connection, IPPROTO_TCP, TCP_USER_TIMEOUT, kUnacknowledgedMilliseconds);
      handler_(socket, connection);
    } else {
      ++refusals_;
      close(connection);
    }
  }
}

bool Listener::HasRoom() const {
  const int next = eventfd(0, EFD_CLOEXEC);
  if (next < 0) return false;
  close(next);
  return Allows(next);
}

// A new descriptor always gets the lowest free number, so refusing the high numbers keeps them
// free.
bool Listener::Allows(int descriptor) const {
  const int limit = FileLimit();
  const int spared = std::min(kSparedFiles, limit / 2);
  return descriptor < limit - (clients_ == Clients::kStations ? spared : spared / 2);
}

}  // namespace forewarn
