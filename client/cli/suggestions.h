// Asking which rows to label next, and writing them down.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/client.h"
#include "client/cli/input.h"
#include "client/cli/options.h"

namespace forewarn::cli {

struct Suggested {
  v1::SuggestSamplesResponse response;
  // One for each suggestion, with its origin and no label.
  std::vector<v1::Sample> rows;
};

void AddSuggestionCount(OptionList& list, std::optional<int>& count);

// Takes the input's waiting rows.
absl::StatusOr<Suggested> Suggest(const Client& client, const std::string& station,
                                  std::optional<int> count, Input& input);

// CSV in the form of an export, so that `send` needs no options once the labels are filled in.
std::string SheetToLabel(const Input& input, const Suggested& suggested);

}  // namespace forewarn::cli
