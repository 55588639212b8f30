#include "server/calibration/packing.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

namespace forewarn {

namespace io = google::protobuf::io;

std::string Pack(const google::protobuf::MessageLite& message) {
  std::string bytes;
  {
    io::StringOutputStream plain(&bytes);
    io::GzipOutputStream zipped(&plain);
    io::CodedOutputStream coded(&zipped);
    coded.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&coded);
  }
  return bytes;
}

bool Unpack(std::string_view bytes, google::protobuf::MessageLite& message) {
  io::ArrayInputStream plain(bytes.data(), bytes.size());
  io::GzipInputStream zipped(&plain);
  return message.ParseFromZeroCopyStream(&zipped) && zipped.ZlibErrorCode() >= 0;
}

}  // namespace forewarn
