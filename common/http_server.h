#pragma once

#include <string>

#include "common/address.h"

namespace httplib {
class Server;
struct Response;
}  // namespace httplib

namespace forewarn {

// Sets up a server for requests without a body, and binds it; port 0 picks a free one. Gives the
// port, or -1 if it cannot be had.
int BindHttpServer(httplib::Server& server, const HostPort& address);

// The library compresses any body that it is handed whole, with Brotli at its slowest. This avoids
// that.
void SendUncompressed(std::string body, const char* type, httplib::Response& response);

}  // namespace forewarn
