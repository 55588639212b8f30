#pragma once

#include <cstddef>

namespace google::protobuf {
class Message;
}

namespace forewarn {

// Drops entries from the end of the message's largest lists, at any depth, until it has at most so
// many bytes. A list that can grow large must therefore put what matters most first. Maps, and
// lists within a list's entries, are left as they are.
void ShortenLists(google::protobuf::Message& message, size_t max_bytes);

}  // namespace forewarn
