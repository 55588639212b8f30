#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/parse/raw_table.h"

namespace forewarn::files {

// Resolves the ways in which a user refers to columns.
class ColumnFinder {
 public:
  // The headings must outlive it.
  explicit ColumnFinder(std::span<const Heading> headings);

  // By the exact name, or else in any letter case.
  std::optional<size_t> FindName(const std::string& name) const;

  // Each reference is a name, a number from 1, a range such as "3-5", or a list of those with
  // commas. `option` is for the message.
  absl::StatusOr<std::vector<size_t>> FindAll(const std::string& option,
                                              std::span<const std::string> references) const;

 private:
  bool Append(const std::string& reference, std::vector<size_t>& columns) const;

  std::span<const Heading> headings_;
  std::unordered_map<std::string, size_t> exact_;
  std::unordered_map<std::string, size_t> folded_;
};

}  // namespace forewarn::files
