#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "client/files/parse/export_format.h"
#include "client/files/parse/raw_table.h"
#include "client/files/parse/text.h"
#include "client/files/parse/times.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

struct Token {
  bool Is(std::string_view mark) const { return !quoted && text == mark; }

  std::string text;
  bool quoted = false;
};

// Braces are tokens; commas only separate, as spaces do. Fails on an unclosed quote.
bool Tokenize(std::string_view line, std::vector<Token>& tokens) {
  tokens.clear();
  for (size_t i = 0; i < line.size() && line[i] != '%';) {
    const char first = line[i];
    if (first == '\'' || first == '"') {
      Token& token = tokens.emplace_back(Token{.text = "", .quoted = true});
      for (++i; i < line.size() && line[i] != first; ++i) {
        const bool escaped = line[i] == '\\' && i + 1 < line.size();
        const char c = escaped ? line[++i] : line[i];
        token.text += escaped && (c == 't' || c == 'n' || c == 'r') ? ' ' : c;
      }
      if (i++ == line.size()) return false;
    } else if (first == ' ' || first == '\t' || first == ',') {
      ++i;
    } else {
      const size_t end = first == '{' || first == '}' ? i + 1 : line.find_first_of(" \t,{}%", i);
      i += tokens.emplace_back(Token{std::string(line.substr(i, end - i))}).text.size();
    }
  }
  return true;
}

class ArffParser {
 public:
  absl::Status AddLine(int line, const std::vector<Token>& tokens) {
    if (in_data_) return AddRow(line, tokens);
    const std::string keyword = FoldCase(tokens[0].text);
    if (keyword == "@attribute") return AddAttribute(tokens);
    in_data_ = keyword == "@data";
    if (in_data_ || keyword == "@relation") return absl::OkStatus();
    return Invalid("expected @attribute or @data, not {}; a comment begins with %",
                   Quoted(tokens[0].text));
  }

  bool at_first_row() const { return in_data_ && raw_.rows.empty(); }
  size_t width() const { return attributes_.size(); }

  absl::StatusOr<RawTable> Finish() && {
    if (!in_data_) return Invalid("the ARFF file has no @data line");
    raw_.verbatim = true;
    raw_.format = "ARFF";
    NameColumns(raw_);
    return std::move(raw_);
  }

 private:
  struct Attribute {
    // What a sparse row means by leaving the attribute out.
    std::string zero;
    // Empty unless the attribute is nominal.
    std::unordered_set<std::string> values;
  };

  absl::Status AddAttribute(const std::vector<Token>& tokens) {
    if (tokens.size() < 3) return Invalid("@attribute needs a name and a type");
    Heading& heading = raw_.headings.emplace_back(Heading{std::string(Trim(tokens[1].text))});
    Attribute& attribute = attributes_.emplace_back();
    const std::string type = FoldCase(tokens[2].text);
    if (tokens[2].Is("{")) {
      if (tokens.size() < 5 || !tokens.back().Is("}")) {
        return Invalid("the values of {} must stand between braces", Quoted(heading.name));
      }
      heading.type = DeclaredType::kNominal;
      attribute.zero = tokens[3].text;
      for (size_t i = 3; i + 1 < tokens.size(); ++i) {
        attribute.values.insert(tokens[i].text);
        heading.values.emplace_back(Trim(tokens[i].text));
      }
    } else if (IsAnyOf(type, {"numeric", "real", "integer"})) {
      heading.type = DeclaredType::kNumeric;
      attribute.zero = "0";
    } else if (type == "date") {
      heading.type = DeclaredType::kTime;
      if (tokens.size() > 3) heading.time_format = FormatOfJavaPattern(tokens[3].text);
    } else if (type != "string") {
      return Invalid("attribute {} has the type {}; use numeric, nominal, string or date",
                     Quoted(heading.name), Quoted(type));
    }
    return absl::OkStatus();
  }

  absl::Status AddRow(int line, const std::vector<Token>& tokens) {
    const uint32_t width = attributes_.size();
    FOREWARN_RETURN_IF_ERROR(CheckBytes(raw_.cells));
    if (tokens.size() > 3 && tokens[tokens.size() - 3].Is("{")) {
      return Invalid("the row has a weight, but all samples count alike; remove the weights");
    }
    raw_.rows.push_back({.line = line, .first_cell = raw_.cells.size(), .size = width});
    if (tokens[0].Is("{")) return AddSparseCells(tokens);
    if (tokens.size() != width) {
      return Invalid("{} values for {} attributes; write ? for a missing one", tokens.size(),
                     width);
    }
    for (uint32_t column = 0; column < width; ++column) {
      FOREWARN_RETURN_IF_ERROR(AddCell(column, tokens[column]));
    }
    return absl::OkStatus();
  }

  absl::Status AddSparseCells(const std::vector<Token>& tokens) {
    if (tokens.size() % 2 != 0 || !tokens.back().Is("}")) {
      return Invalid("a sparse row must be pairs of index and value between braces");
    }
    size_t column = 0;
    for (size_t i = 1; i + 1 < tokens.size(); i += 2) {
      const std::string& text = tokens[i].text;
      size_t index = attributes_.size();
      const char* end = std::from_chars(text.data(), text.data() + text.size(), index).ptr;
      if (end != text.data() + text.size() || index < column || index >= attributes_.size()) {
        return Invalid("the index {} is out of order or names no attribute", Quoted(text));
      }
      while (column < index) raw_.cells.Add(attributes_[column++].zero);
      FOREWARN_RETURN_IF_ERROR(AddCell(column++, tokens[i + 1]));
    }
    while (column < attributes_.size()) raw_.cells.Add(attributes_[column++].zero);
    return absl::OkStatus();
  }

  absl::Status AddCell(size_t column, const Token& token) {
    const std::unordered_set<std::string>& values = attributes_[column].values;
    if (!token.Is("?") && !values.empty() && !values.contains(token.text)) {
      return Invalid("{} is not among the declared values of {}", Quoted(token.text),
                     Quoted(raw_.headings[column].name));
    }
    raw_.cells.Add(token.Is("?") ? "" : Trim(token.text));
    return absl::OkStatus();
  }

  RawTable raw_;
  std::vector<Attribute> attributes_;
  bool in_data_ = false;
};

bool IsBlankOrComment(std::string_view line) { return line.empty() || line[0] == '%'; }

size_t CountRows(LineReader lines) {
  size_t rows = 0;
  while (!lines.done()) rows += !IsBlankOrComment(Trim(lines.Next()));
  return rows;
}

}  // namespace

bool IsArff(std::string_view text) {
  if (IsExport(text)) return false;
  // Looking past the first line gets a stray title reported as such, and not as broken CSV.
  int lines_to_try = 5;
  for (LineReader lines(text); !lines.done() && lines_to_try > 0;) {
    const std::string_view line = Trim(lines.Next());
    if (IsBlankOrComment(line)) continue;
    const std::string start = FoldCase(line.substr(0, 10));
    if (start.starts_with("@relation") || start == "@attribute") return true;
    --lines_to_try;
  }
  return false;
}

absl::StatusOr<RawTable> SplitArff(std::string_view text, const ReadOptions& options) {
  ArffParser parser;
  std::vector<Token> tokens;
  for (LineReader lines(text); !lines.done();) {
    if (!Tokenize(Trim(lines.Next()), tokens)) {
      return Invalid("line {}: a quotation mark is never closed", lines.number());
    }
    if (tokens.empty()) continue;
    if (parser.at_first_row()) {
      const size_t rows = 1 + CountRows(lines);
      FOREWARN_RETURN_IF_ERROR(CheckSize(rows, rows * parser.width(), options));
    }
    if (const absl::Status added = parser.AddLine(lines.number(), tokens); !added.ok()) {
      return Invalid("line {}: {}", lines.number(), std::string{added.message()});
    }
  }
  return std::move(parser).Finish();
}

}  // namespace forewarn::files
