#include "common/address.h"

#include <arpa/inet.h>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/invalid.h"

namespace forewarn {

absl::StatusOr<HostPort> HostPort::Parse(const std::string& address) {
  const size_t colon = address.rfind(':');
  int port = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port < 0 || port > UINT16_MAX) {
    return Invalid("{} is not HOST:PORT, such as {}", address, kDefaultAddress);
  }
  return HostPort{address.substr(0, colon), port};
}

std::string HostPort::ToString() const { return absl::StrCat(host, ":", port); }

std::string HostPort::BareHost() const {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

std::string WithDefaultPort(const std::string& address) {
  const int port = HostPort::Parse(kDefaultAddress)->port;
  if (in6_addr number{}; inet_pton(AF_INET6, address.c_str(), &number) == 1) {
    return HostPort{"[" + address + "]", port}.ToString();
  }
  const bool has_port = address.find(':') != std::string::npos && !address.ends_with(']');
  return has_port ? address : HostPort{address, port}.ToString();
}

bool IsLoopback(const std::string& address) {
  const std::string host = HostPort::Parse(address).value_or(HostPort{}).host;
  in_addr number{};
  if (inet_pton(AF_INET, host.c_str(), &number) == 1) {
    return ntohl(number.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return host == "localhost" || host == "[::1]";
}

}  // namespace forewarn
