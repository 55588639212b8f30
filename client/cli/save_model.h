#pragma once

#include "absl/status/statusor.h"
#include "client/cli/client.h"
#include "client/cli/output_file.h"

namespace forewarn::cli {

// Fills and finishes the file, and tells the user which classifier it holds.
absl::StatusOr<v1::Promise> SaveModel(const Client& client, const v1::ExportModelRequest& request,
                                      OutputFile& file);

}  // namespace forewarn::cli
