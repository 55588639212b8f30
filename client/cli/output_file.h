#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/cli/context.h"
#include "common/file.h"

namespace forewarn::cli {

// Standard output, or a file that takes its name only once it is complete and on disk.
class OutputFile {
 public:
  enum class Readers { kAnyone, kOwner };

  // The paths "" and "-" are standard output.
  static absl::StatusOr<std::unique_ptr<OutputFile>> Open(const std::string& path,
                                                          Readers readers = Readers::kAnyone);

  // Removes an unfinished file. So does Ctrl-C, for the one that was opened last.
  ~OutputFile();

  // A terminal gets the lines as printable text, and anything else the exact bytes.
  absl::Status Write(std::string_view bytes);
  absl::Status Finish(std::string_view last_bytes = {});

  // Says what was written, unless it went to standard output.
  void Announce(const Context& context, std::string_view content) const;

 private:
  OutputFile() = default;
  absl::Status StreamFailure() const;

  std::string path_;
  // One of these two is set. The stream is standard output, a device, a pipe or a link.
  std::unique_ptr<AtomicFile> file_;
  std::FILE* stream_ = nullptr;
  size_t size_ = 0;
};

// Fails if the path that `option` gives for output is that of the samples.
absl::Status CheckNotInput(std::string_view option, const std::string& output,
                           const std::string& input);

// Writes a whole OutputFile, after creating the folders that lead to it.
absl::Status WriteWithFolders(const std::filesystem::path& path, std::string_view bytes);

}  // namespace forewarn::cli
