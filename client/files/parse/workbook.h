#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/parse/raw_table.h"
#include "client/files/parse/zipped_xml.h"

// An .xlsx workbook, as ECMA-376 part 1, chapter 18 defines it.
namespace forewarn::files {

struct Sheet {
  std::string name;
  // Within the archive.
  std::string path;
  bool hidden = false;
};

// A date is stored as a count of days, and only its cell's style shows what it is.
enum class NumberStyle { kPlain, kDate, kTimeOfDay };

// What the sheets share.
struct Workbook {
  ZippedXml archive;
  std::vector<Sheet> sheets = {};
  // The texts that cells refer to by number, as one row.
  Cells shared_texts = {};
  std::vector<NumberStyle> styles = {};
  bool days_from_1904 = false;
};

// Gathers a text that is stored in runs, without the hints on how to pronounce it.
class RichText {
 public:
  void OnStart(std::string_view name) { phonetic_ |= name == "rPh"; }
  void OnEnd(std::string_view name, const std::string& text);
  std::string Take();

 private:
  std::string text_;
  bool phonetic_ = false;
};

// The rows that are not empty, all of one width. Cells that are merged down a column all get the
// value.
absl::StatusOr<RawTable> ReadSheet(const Workbook& workbook, const Sheet& sheet,
                                   const ReadOptions& options);

}  // namespace forewarn::files
