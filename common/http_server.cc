#include "common/http_server.h"

#include <httplib.h>

#include <utility>

namespace forewarn {

int BindHttpServer(httplib::Server& server, const HostPort& address) {
  // The library's default, SO_REUSEPORT, would let two servers share a port unnoticed.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  // A connection that is kept alive would occupy one of the few threads.
  server.set_keep_alive_max_count(1);
  server.set_payload_max_length(0);
  if (address.port == 0) return server.bind_to_any_port(address.BareHost());
  return server.bind_to_port(address.BareHost(), address.port) ? address.port : -1;
}

void SendUncompressed(std::string body, const char* type, httplib::Response& response) {
  const size_t size = body.size();
  response.set_content_provider(
      size, type, [body = std::move(body)](size_t offset, size_t length, httplib::DataSink& sink) {
        return offset <= body.size() && length <= body.size() - offset &&
               sink.write(body.data() + offset, length);
      });
}

}  // namespace forewarn
