#include "proto/shorten.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/wire_format.h>

#include <algorithm>
#include <vector>

namespace forewarn {
namespace {

struct RepeatedField {
  google::protobuf::Message* owner = nullptr;
  const google::protobuf::FieldDescriptor* field = nullptr;
  size_t bytes = 0;
};

RepeatedField LargestList(google::protobuf::Message& message) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  RepeatedField largest;
  for (const google::protobuf::FieldDescriptor* field : fields) {
    RepeatedField list;
    if (!field->is_repeated() && field->message_type() != nullptr) {
      list = LargestList(*reflection.MutableMessage(&message, field));
    } else if (field->is_repeated() && !field->is_map()) {
      list = {&message, field,
              google::protobuf::internal::WireFormat::FieldByteSize(field, message)};
    }
    if (list.bytes > largest.bytes) largest = list;
  }
  return largest;
}

}  // namespace

void ShortenLists(google::protobuf::Message& message, size_t max_bytes) {
  while (message.ByteSizeLong() > max_bytes) {
    const RepeatedField list = LargestList(message);
    if (list.owner == nullptr) return;
    // An eighth at a time takes few rounds, and leaves the large lists about equally large.
    const google::protobuf::Reflection& reflection = *list.owner->GetReflection();
    for (int i = std::max(1, reflection.FieldSize(*list.owner, list.field) / 8); i > 0; --i) {
      reflection.RemoveLast(list.owner, list.field);
    }
  }
}

}  // namespace forewarn
