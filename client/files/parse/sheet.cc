#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/time/time.h"
#include "client/files/parse/text.h"
#include "client/files/parse/values.h"
#include "client/files/parse/workbook.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

// 0 unless the text is a whole number.
uint32_t WholeNumber(std::string_view text) {
  uint32_t number = 0;
  return absl::SimpleAtoi({text.data(), text.size()}, &number) ? number : 0;
}

// A cell's place, such as "AB12". Both count from 1.
struct CellAddress {
  explicit CellAddress(std::string_view text) {
    constexpr size_t kMostLetters = 3;
    size_t letters = 0;
    for (; letters < std::min(text.size(), kMostLetters) && absl::ascii_isupper(text[letters]);
         ++letters) {
      column = 26 * column + (text[letters] - 'A' + 1);
    }
    line = static_cast<int>(WholeNumber(text.substr(letters)) % INT32_MAX);
  }

  uint32_t column = 0;
  int line = 0;
};

std::string NumberText(double number, NumberStyle style, bool days_from_1904) {
  constexpr double kLastDay = 2'900'000;
  if (style == NumberStyle::kPlain || !(number >= 0 && number < kLastDay)) {
    // As text, 1.234 could also be a thousand and more. A further zero rules that out.
    const std::string text = fmt::to_string(number);
    const NumberReadings readings = ReadNumber(text);
    return readings.comma && readings.comma != readings.point ? text + '0' : text;
  }
  const absl::TimeZone utc = absl::UTCTimeZone();
  const absl::Time start = absl::FromCivil(
      days_from_1904 ? absl::CivilDay(1904, 1, 1) : absl::CivilDay(1899, 12, 30), utc);
  const char* format = number == std::floor(number) ? "%Y-%m-%d" : "%Y-%m-%d %H:%M:%E*S";
  return absl::FormatTime(number < 1 ? "%H:%M:%E*S" : format,
                          start + absl::Milliseconds(std::llround(number * 86'400'000)), utc);
}

class SheetReader {
 public:
  SheetReader(const Workbook& workbook, const ReadOptions& options)
      : workbook_(workbook), options_(options) {}

  void OnStart(const XmlElement& element) {
    if (element.name == "c") {
      cell_ = {.address = std::string(element.Attribute("r")),
               .type = std::string(element.Attribute("t")),
               .style = WholeNumber(element.Attribute("s"))};
    } else if (element.name == "row") {
      const int line = CellAddress(element.Attribute("r")).line;
      row_ = {.line = std::max(line, row_.line + 1), .first_cell = cells_.size()};
      column_ = 0;
    } else if (element.name == "mergeCell") {
      const std::string_view range = element.Attribute("ref");
      const CellAddress first(range.substr(0, range.find(':')));
      merged_down_[{first.line, first.column - 1}] =
          CellAddress(range.substr(range.find(':') + 1)).line;
    }
    rich_.OnStart(element.name);
  }

  absl::Status OnEnd(std::string_view name, const std::string& text) {
    if (name == "v") cell_.value = text;
    if (name == "f") cell_.has_formula = true;
    if (name == "c") return AddCell();
    if (name == "row" && row_.size > 0) rows_.push_back(row_);
    rich_.OnEnd(name, text);
    return absl::OkStatus();
  }

  absl::StatusOr<RawTable> Finish() const {
    RawTable raw;
    raw.delimiter = '\0';
    // For each column, the text of a merged cell and the last line that it covers.
    std::vector<std::pair<std::string_view, int>> merged(width_);
    for (const RawRow& row : rows_) {
      raw.rows.push_back({.line = row.line, .first_cell = raw.cells.size(), .size = width_});
      for (uint32_t column = 0; column < width_; ++column) {
        if (const auto merge = merged_down_.find({row.line, column}); merge != merged_down_.end()) {
          merged[column] = {cells_.at(row, column), merge->second};
        }
        raw.cells.Add(row.line <= merged[column].second ? merged[column].first
                                                        : cells_.at(row, column));
        FOREWARN_RETURN_IF_ERROR(CheckBytes(raw.cells));
      }
      if (raw.cells.FilledWidth(raw.rows.back()) == 0) raw.rows.pop_back();
    }
    return raw;
  }

 private:
  struct Cell {
    std::string address;
    std::string type;
    uint32_t style = 0;
    std::string value = {};
    bool has_formula = false;
  };

  absl::StatusOr<std::string> CellText() {
    if (cell_.type == "inlineStr") return rich_.Take();
    if (cell_.type == "str" || cell_.type == "d") return std::string(Trim(cell_.value));
    if (cell_.value.empty() && cell_.has_formula) {
      return Invalid(
          "the formula in cell {} has no stored result; open the workbook in a spreadsheet and "
          "save it",
          Quoted(cell_.address));
    }
    // An error, such as #DIV/0!, is a missing value.
    if (cell_.value.empty() || cell_.type == "e") return "";
    if (cell_.type == "b") return cell_.value == "0" ? "FALSE" : "TRUE";
    const Cells& texts = workbook_.shared_texts;
    double number = 0;
    if (!absl::SimpleAtod(cell_.value, &number) ||
        (cell_.type == "s" && WholeNumber(cell_.value) >= texts.size())) {
      return Invalid("the workbook is damaged, in cell {}; save or copy it again",
                     Quoted(cell_.address));
    }
    if (cell_.type == "s")
      return std::string(texts.at({.size = texts.size()}, WholeNumber(cell_.value)));
    const std::vector<NumberStyle>& styles = workbook_.styles;
    return NumberText(number,
                      cell_.style < styles.size() ? styles[cell_.style] : NumberStyle::kPlain,
                      workbook_.days_from_1904);
  }

  absl::Status AddCell() {
    column_ = std::max(CellAddress(cell_.address).column, column_ + 1);
    FOREWARN_ASSIGN_OR_RETURN(const std::string text, CellText());
    if (text.empty()) return absl::OkStatus();
    while (++row_.size < column_) cells_.Add("");
    cells_.Add(text);
    width_ = std::max(width_, row_.size);
    FOREWARN_RETURN_IF_ERROR(CheckBytes(cells_));
    return CheckSize(rows_.size(), std::max<size_t>(cells_.size(), rows_.size() * width_),
                     options_);
  }

  const Workbook& workbook_;
  const ReadOptions& options_;
  // Each row ends with its last cell that is not empty.
  Cells cells_;
  std::vector<RawRow> rows_;
  uint32_t width_ = 0;
  // For a merged cell's first line and column, its last line.
  std::map<std::pair<int, uint32_t>, int> merged_down_;
  RawRow row_;
  uint32_t column_ = 0;
  Cell cell_;
  RichText rich_;
};

}  // namespace

absl::StatusOr<RawTable> ReadSheet(const Workbook& workbook, const Sheet& sheet,
                                   const ReadOptions& options) {
  SheetReader reader(workbook, options);
  FOREWARN_RETURN_IF_ERROR(
      workbook.archive.Parse(sheet.path, {std::bind_front(&SheetReader::OnStart, &reader),
                                          std::bind_front(&SheetReader::OnEnd, &reader)}));
  FOREWARN_ASSIGN_OR_RETURN(RawTable raw, reader.Finish());
  raw.format = "sheet " + Quoted(sheet.name);
  return raw;
}

}  // namespace forewarn::files
