#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace forewarn {

// Without surrounding white space, including the no-break and zero-width kinds.
std::string_view Trim(std::string_view text);

// With each accent joined to its letter (NFC), as all but some Mac programs write it.
std::string Compose(std::string_view text);

// Trimmed, in lower case and normalised (NFKC): the form in which names are compared.
std::string FoldCase(std::string_view text);

inline bool IsAnyOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (text == choice) return true;
  }
  return false;
}

// Cuts a text into lines that end in LF, CRLF or CR.
class LineReader {
 public:
  explicit LineReader(std::string_view text) : text_(text), next_feed_(text.find('\n')) {}

  bool done() const { return position_ == text_.size(); }

  // The next line, with its end.
  std::string_view Next();

  // The number, from 1, of the line that was read last.
  int number() const { return number_; }

 private:
  std::string_view text_;
  size_t position_ = 0;
  // The position of the next LF. Without it, a file of bare CRs would be searched to its end for
  // every line.
  size_t next_feed_;
  int number_ = 0;
};

}  // namespace forewarn
