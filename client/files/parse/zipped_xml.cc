#include "client/files/parse/zipped_xml.h"

#include <expat.h>
#include <zip.h>

#include "client/files/parse/source.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

constexpr char kAfterNamespace = ' ';

std::string_view LocalName(std::string_view name) {
  return name.substr(name.rfind(kAfterNamespace) + 1);
}

absl::Status Damaged(const std::string& path) {
  return Invalid("the workbook is damaged, in its part {}; save or copy it again", Quoted(path));
}

// Receives Expat's callbacks.
struct XmlReceiver {
  static void OnStart(void* self, const char* name, const char** attributes) {
    XmlReceiver& receiver = *static_cast<XmlReceiver*>(self);
    receiver.text.clear();
    if (receiver.status.ok()) receiver.handlers.on_start({LocalName(name), attributes});
  }

  static void OnText(void* self, const char* text, int size) {
    static_cast<XmlReceiver*>(self)->text.append(text, size);
  }

  static void OnEnd(void* self, const char* name) {
    XmlReceiver& receiver = *static_cast<XmlReceiver*>(self);
    if (receiver.status.ok() && receiver.handlers.on_end) {
      receiver.status = receiver.handlers.on_end(LocalName(name), receiver.text);
    }
    receiver.text.clear();
  }

  const XmlHandlers& handlers;
  std::string text = {};
  absl::Status status = {};
};

}  // namespace

std::string_view XmlElement::Attribute(std::string_view wanted) const {
  for (const char** attribute = attributes; *attribute != nullptr; attribute += 2) {
    if (LocalName(attribute[0]) == wanted) return attribute[1];
  }
  return {};
}

absl::StatusOr<ZippedXml> ZippedXml::Open(std::string_view bytes) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), /*freep=*/0, nullptr);
  zip_t* archive = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive == nullptr) {
    zip_source_free(source);
    return Invalid("the workbook is damaged or cut short; save or copy it again");
  }
  ZippedXml opened;
  opened.archive_.reset(archive, zip_discard);
  return opened;
}

bool ZippedXml::Has(const std::string& path) const {
  return zip_name_locate(archive_.get(), path.c_str(), ZIP_FL_NOCASE) >= 0;
}

absl::Status ZippedXml::Parse(const std::string& path, const XmlHandlers& handlers) const {
  zip_stat_t about;
  if (zip_stat(archive_.get(), path.c_str(), ZIP_FL_NOCASE, &about) != 0) return Damaged(path);
  if (about.size > kMaxFileBytes) {
    return Invalid("the workbook holds more than {} GiB of XML; save the sheet as CSV",
                   kMaxFileBytes >> 30);
  }
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive_.get(), about.index, 0), zip_fclose);
  if (file == nullptr) return Damaged(path);
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreateNS(nullptr, kAfterNamespace), XML_ParserFree);
  XmlReceiver receiver{handlers};
  XML_SetUserData(parser.get(), &receiver);
  XML_SetElementHandler(parser.get(), XmlReceiver::OnStart, XmlReceiver::OnEnd);
  XML_SetCharacterDataHandler(parser.get(), XmlReceiver::OnText);
  std::string chunk(1 << 16, '\0');
  zip_uint64_t total = 0;
  for (zip_int64_t count = 1; count > 0;) {
    count = zip_fread(file.get(), chunk.data(), chunk.size());
    total += count;
    if (count < 0 || total > about.size ||
        XML_Parse(parser.get(), chunk.data(), static_cast<int>(count), count == 0) !=
            XML_STATUS_OK) {
      return Damaged(path);
    }
    FOREWARN_RETURN_IF_ERROR(receiver.status);
  }
  return absl::OkStatus();
}

}  // namespace forewarn::files
