#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "client/files/data_file.h"
#include "server/table/table.h"

namespace forewarn {

// At most `row_count` rows of CORPUS/NAME.csv.gz, drawn by a fixed shuffle.
absl::StatusOr<DataFile> ReadShuffledSet(const std::filesystem::path& corpus,
                                         const std::string& name, size_t row_count);

Table MakeTable(std::span<const v1::Feature> features, std::span<const v1::Sample> samples);
inline Table MakeTable(const DataFile& data) { return MakeTable(data.features, data.samples); }

}  // namespace forewarn
