#pragma once

#include <string>
#include <vector>

#include "storage/sql.h"

namespace google::protobuf {
class Descriptor;
class FieldDescriptor;
class Message;
}  // namespace google::protobuf

namespace forewarn {

// A table with one message per row. Chosen fields are columns, chosen repeated fields are rows of
// other tables, and whatever is left is serialised into the column `remainder`. A message can thus
// gain fields with no migration, and no value is held twice.
class MessageTable {
 public:
  using Key = std::vector<int>;

  // A child table's key is its parent's and then the element's index.
  struct Child {
    std::string field;
    std::string table;
    std::string index_column;
    std::vector<std::string> fields;
    std::vector<Child> children = {};
  };

  // A field may be a path: "best_error.lower" has the column best_error_lower.
  MessageTable(const google::protobuf::Descriptor* type, std::string name,
               const std::vector<std::string>& key_columns, const std::vector<std::string>& fields,
               const std::vector<Child>& children = {});

  template <typename Message>
  void Insert(Sql& sql, const Key& key, Message message) const {
    InsertConsuming(sql, key, message);
  }

  // False if there is no such row.
  bool Find(Sql& sql, const Key& key, google::protobuf::Message& message) const;
  bool FindWithoutChildren(Sql& sql, const Key& key, google::protobuf::Message& message) const;

 private:
  using Path = std::vector<const google::protobuf::FieldDescriptor*>;

  void InsertConsuming(Sql& sql, const Key& key, google::protobuf::Message& message) const;
  void ReadRow(SQLite::Statement& row, google::protobuf::Message& message) const;
  void ReadChildren(Sql& sql, const Key& key, google::protobuf::Message& message) const;

  std::string name_;
  std::vector<Path> columns_;
  std::vector<MessageTable> children_;
  Path path_in_parent_;
  std::string insert_;
  std::string select_one_;
  std::string select_siblings_;
};

}  // namespace forewarn
