#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

struct zip;

namespace forewarn::files {

// The start of an XML element. Names come without their namespace.
struct XmlElement {
  // Empty if the element has no such attribute.
  std::string_view Attribute(std::string_view wanted) const;

  std::string_view name;
  const char** attributes;
};

// What to do with an XML document as it streams past.
struct XmlHandlers {
  std::function<void(const XmlElement&)> on_start;
  // `text` is what came since the last tag. A failure ends the parsing.
  std::function<absl::Status(std::string_view name, const std::string& text)> on_end = nullptr;
};

// A ZIP archive of XML documents, as an .xlsx workbook is.
class ZippedXml {
 public:
  // The bytes must outlive it.
  static absl::StatusOr<ZippedXml> Open(std::string_view bytes);

  bool Has(const std::string& path) const;
  absl::Status Parse(const std::string& path, const XmlHandlers& handlers) const;

 private:
  std::shared_ptr<zip> archive_;
};

}  // namespace forewarn::files
