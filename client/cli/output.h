#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "client/report/terminal.h"

namespace google::protobuf {
class Message;
}

// Results go to standard output, and everything else to standard error.
namespace forewarn::cli {

const report::Terminal& StandardOutput();
const report::Terminal& StandardError();

// The text must be printable already.
void Print(std::string_view text);

// The message as JSON with --json, and otherwise the text.
void PrintResult(const Arguments& arguments, const google::protobuf::Message& message,
                 std::string_view text);

// On one line unless standard output is a terminal.
void PrintJson(const google::protobuf::Message& message);

// A remark on standard error.
void Tell(std::string_view text, int indent = 0);

// Standard output, or a file that takes its name only once it is complete and on disk.
class OutputFile {
 public:
  enum class Readers { kAnyone, kOwner };

  // The paths "" and "-" are standard output.
  static absl::StatusOr<std::unique_ptr<OutputFile>> Open(const std::string& path,
                                                          Readers readers = Readers::kAnyone);

  // Removes an unfinished file.
  ~OutputFile();

  absl::Status Write(std::string_view bytes);
  absl::Status Finish();

  // Says what was written, unless it went to standard output.
  void Announce(const Arguments& arguments, std::string_view content) const;

 private:
  OutputFile() = default;
  absl::Status Failure() const;

  std::string path_;
  std::string temporary_path_;
  std::FILE* file_ = nullptr;
  size_t size_ = 0;
};

}  // namespace forewarn::cli
