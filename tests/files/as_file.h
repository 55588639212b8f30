#pragma once

#include <fstream>
#include <string>
#include <string_view>

#include "client/files/data_file.h"
#include "tests/support/temporary_directory.h"

namespace forewarn {

// Saves the bytes under that name and reads the file.
inline absl::StatusOr<DataFile> ReadAsFile(std::string_view bytes, const ReadOptions& options = {},
                                           const std::string& name = "parts.csv") {
  static const TemporaryDirectory directory;
  // Overwriting makes some file systems flush.
  std::filesystem::remove(directory / name);
  std::ofstream(directory / name, std::ios::binary) << bytes;
  return ReadDataFile(directory / name, options);
}

}  // namespace forewarn
