#include "storage/message_table.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/timestamp.pb.h>

#include <cmath>
#include <span>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace forewarn {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Timestamp;
using Path = std::vector<const FieldDescriptor*>;

Path Resolve(const Descriptor* type, const std::string& dotted) {
  Path path;
  for (const absl::string_view name : absl::StrSplit(dotted, '.')) {
    const FieldDescriptor* field = type->FindFieldByName(std::string{name});
    if (field == nullptr) throw std::logic_error(type->full_name() + " lacks " + dotted);
    path.push_back(field);
    type = field->message_type();
  }
  return path;
}

// The message that holds the path's last field, or null if a message on the path is absent. The
// messages on the path stay in the remainder, even if empty, so that they read back as present.
Message* Holder(Message& root, const Path& path) {
  Message* message = &root;
  for (const FieldDescriptor* field : std::span(path).first(path.size() - 1)) {
    if (!message->GetReflection()->HasField(*message, field)) return nullptr;
    message = message->GetReflection()->MutableMessage(message, field);
  }
  return message;
}

// Moves a field into its column. A value that the column could not give back exactly stays in the
// remainder, and the column is NULL.
void MoveToColumn(Message* message, const FieldDescriptor* field, SQLite::Statement& row,
                  int index) {
  row.bind(index);
  if (message == nullptr) return;
  const google::protobuf::Reflection& reflection = *message->GetReflection();
  if (field->has_presence() && !reflection.HasField(*message, field)) return;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      row.bind(index, reflection.GetInt32(*message, field));
      break;
    case FieldDescriptor::CPPTYPE_BOOL:
      row.bind(index, reflection.GetBool(*message, field));
      break;
    case FieldDescriptor::CPPTYPE_DOUBLE: {
      const double value = reflection.GetDouble(*message, field);
      if (std::isnan(value) || (value == 0 && std::signbit(value))) return;
      row.bind(index, value);
      break;
    }
    case FieldDescriptor::CPPTYPE_STRING:
      row.bind(index, reflection.GetString(*message, field));
      break;
    case FieldDescriptor::CPPTYPE_ENUM:
      row.bind(index, reflection.GetEnum(*message, field)->name());
      break;
    case FieldDescriptor::CPPTYPE_MESSAGE:
      row.bind(index,
               TimeText(dynamic_cast<const Timestamp&>(reflection.GetMessage(*message, field))));
      break;
    default:
      return;
  }
  reflection.ClearField(message, field);
}

void SetFromColumn(const SQLite::Column& column, Message& message, const FieldDescriptor* field) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return reflection.SetInt32(&message, field, column.getInt());
    case FieldDescriptor::CPPTYPE_BOOL:
      return reflection.SetBool(&message, field, column.getInt() != 0);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return reflection.SetDouble(&message, field, column.getDouble());
    case FieldDescriptor::CPPTYPE_STRING:
      return reflection.SetString(&message, field, column.getString());
    case FieldDescriptor::CPPTYPE_ENUM: {
      const auto* value = field->enum_type()->FindValueByName(column.getString());
      if (value == nullptr) ThrowDamaged(field->full_name());
      return reflection.SetEnum(&message, field, value);
    }
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return ReadTime(column,
                      dynamic_cast<Timestamp&>(*reflection.MutableMessage(&message, field)));
    default:
      ThrowDamaged(field->full_name());
  }
}

Sql::Rows QueryByKey(Sql& sql, const std::string& text, const MessageTable::Key& key) {
  Sql::Rows rows = sql.Query(text);
  int index = 0;
  for (const int part : key) rows->bind(++index, part);
  return rows;
}

template <typename Element>
std::vector<Element> Extended(std::vector<Element> elements, Element last) {
  elements.push_back(std::move(last));
  return elements;
}

}  // namespace

MessageTable::MessageTable(const Descriptor* type, std::string name,
                           const std::vector<std::string>& key_columns,
                           const std::vector<std::string>& fields,
                           const std::vector<Child>& children)
    : name_(std::move(name)) {
  std::string values;
  for (const std::string& field : fields) {
    columns_.push_back(Resolve(type, field));
    absl::StrAppend(&values, absl::StrReplaceAll(field, {{".", "_"}}), ", ");
  }
  values += "remainder";
  const std::vector<std::string> marks(key_columns.size() + fields.size() + 1, "?");
  insert_ = absl::StrCat("INSERT INTO ", name_, " (", absl::StrJoin(key_columns, ", "), ", ",
                         values, ") VALUES (", absl::StrJoin(marks, ", "), ")");
  const auto select = [&](auto key_end) {
    return absl::StrCat("SELECT ", values, " FROM ", name_, " WHERE ",
                        absl::StrJoin(key_columns.begin(), key_end, " = ? AND "), " = ? ORDER BY ",
                        key_columns.back());
  };
  select_one_ = select(key_columns.end());
  select_siblings_ = select(key_columns.end() - 1);
  for (const Child& child : children) {
    Path path = Resolve(type, child.field);
    children_.emplace_back(path.back()->message_type(), child.table,
                           Extended(key_columns, child.index_column), child.fields, child.children);
    children_.back().path_in_parent_ = std::move(path);
  }
}

void MessageTable::InsertConsuming(Sql& sql, const Key& key, Message& message) const {
  // The parent's row must come first, and must not hold the children.
  const std::unique_ptr<Message> offspring(message.New());
  for (const MessageTable& child : children_) {
    Message* from = Holder(message, child.path_in_parent_);
    if (from == nullptr) continue;
    Message* to = offspring.get();
    for (size_t i = 0; i + 1 < child.path_in_parent_.size(); ++i) {
      to = to->GetReflection()->MutableMessage(to, child.path_in_parent_[i]);
    }
    from->GetReflection()->SwapFields(from, to, {child.path_in_parent_.back()});
  }
  {
    const Sql::Rows row = QueryByKey(sql, insert_, key);
    int index = static_cast<int>(key.size());
    for (const Path& path : columns_) {
      MoveToColumn(Holder(message, path), path.back(), *row, ++index);
    }
    Sql::Bind(*row, ++index, Blob{message.SerializeAsString()});
    row->exec();
  }
  for (const MessageTable& child : children_) {
    Message* holder = Holder(*offspring, child.path_in_parent_);
    if (holder == nullptr) continue;
    const FieldDescriptor* field = child.path_in_parent_.back();
    const google::protobuf::Reflection& reflection = *holder->GetReflection();
    Key child_key = Extended(key, 0);
    for (int& i = child_key.back(); i < reflection.FieldSize(*holder, field); ++i) {
      child.InsertConsuming(sql, child_key, *reflection.MutableRepeatedMessage(holder, field, i));
    }
  }
}

bool MessageTable::Find(Sql& sql, const Key& key, Message& message) const {
  if (!FindWithoutChildren(sql, key, message)) return false;
  ReadChildren(sql, key, message);
  return true;
}

bool MessageTable::FindWithoutChildren(Sql& sql, const Key& key, Message& message) const {
  const Sql::Rows row = QueryByKey(sql, select_one_, key);
  if (!row->executeStep()) return false;
  ReadRow(*row, message);
  return true;
}

void MessageTable::ReadRow(SQLite::Statement& row, Message& message) const {
  const SQLite::Column remainder = row.getColumn(static_cast<int>(columns_.size()));
  const void* bytes = remainder.getBlob();
  if (!message.ParseFromArray(bytes, remainder.getBytes())) ThrowDamaged("a row of " + name_);
  int index = 0;
  for (const Path& path : columns_) {
    const SQLite::Column column = row.getColumn(index++);
    Message* holder = Holder(message, path);
    if (holder != nullptr && !column.isNull()) SetFromColumn(column, *holder, path.back());
  }
}

void MessageTable::ReadChildren(Sql& sql, const Key& key, Message& message) const {
  for (const MessageTable& child : children_) {
    Message* holder = Holder(message, child.path_in_parent_);
    if (holder == nullptr) continue;
    const Sql::Rows rows = QueryByKey(sql, child.select_siblings_, key);
    for (Key child_key = Extended(key, 0); rows->executeStep(); ++child_key.back()) {
      Message& element = *holder->GetReflection()->AddMessage(holder, child.path_in_parent_.back());
      child.ReadRow(*rows, element);
      child.ReadChildren(sql, child_key, element);
    }
  }
}

}  // namespace forewarn
