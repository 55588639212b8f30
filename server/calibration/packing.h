#pragma once

#include <google/protobuf/message_lite.h>

#include <string>
#include <string_view>

// The format of the shipped files: a gzipped protocol buffer.
namespace forewarn {

// Equal messages give equal bytes.
std::string Pack(const google::protobuf::MessageLite& message);

// False if the bytes are not such a message.
[[nodiscard]] bool Unpack(std::string_view bytes, google::protobuf::MessageLite& message);

}  // namespace forewarn
