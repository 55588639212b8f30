#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "forewarn/v1/column_mapping.pb.h"
#include "forewarn/v1/sample.pb.h"

// What the API accepts. The server enforces it, and clients can check it before they send. Every
// failure is INVALID_ARGUMENT, with a message that is valid UTF-8 and short.

namespace forewarn {

// Users' text for a message: in quotes, on one line, shortened if long.
std::string Quoted(std::string_view text);

// Whether the text is UTF-8 and within kMaxTextBytes. `what` names it in the message.
absl::Status CheckText(std::string_view what, std::string_view text);

// For the name of a station or token.
absl::Status CheckName(std::string_view what, std::string_view name);

// Also refuses whatever could steer a terminal or reorder a line. Names that are stored already may
// hold such characters.
absl::Status CheckNewName(std::string_view what, std::string_view name);

absl::Status CheckFeatures(std::span<const v1::Feature> features);

absl::Status CheckColumnMapping(const v1::ColumnMapping& mapping);

// Feature names in the order of a sample's numbers and categories.
struct Columns {
  static Columns Of(std::span<const v1::Feature> features);

  std::vector<std::string> numeric;
  std::vector<std::string> nominal;
};

// Whether a sample has one valid value for each column.
absl::Status CheckValues(const Columns& columns, const v1::Sample& sample);

// Whether a sample may be stored, or appended to a Table. The caller counts distinct labels against
// kMaxLabels. The message gives the reason without the sample's ID.
absl::Status CheckSample(const Columns& columns, const v1::Sample& sample);

}  // namespace forewarn
