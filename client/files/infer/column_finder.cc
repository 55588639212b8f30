#include "client/files/infer/column_finder.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/files/parse/names.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "proto/rules.h"

namespace forewarn::files {

ColumnFinder::ColumnFinder(std::span<const Heading> headings) : headings_(headings) {
  for (size_t column = 0; column < headings.size(); ++column) {
    exact_.emplace(headings[column].name, column);
    folded_.emplace(FoldCase(WithoutCommentMark(headings[column].name)), column);
  }
}

std::optional<size_t> ColumnFinder::FindName(const std::string& name) const {
  if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  if (const auto found = folded_.find(FoldCase(WithoutCommentMark(name))); found != folded_.end())
    return found->second;
  return std::nullopt;
}

bool ColumnFinder::Append(const std::string& reference, std::vector<size_t>& columns) const {
  if (const std::optional<size_t> column = FindName(reference)) {
    columns.push_back(*column);
    return true;
  }
  const std::vector<std::string> ends = absl::StrSplit(reference, absl::MaxSplits('-', 1));
  size_t first = 0;
  size_t last = 0;
  if (!absl::SimpleAtoi(ends.front(), &first) || !absl::SimpleAtoi(ends.back(), &last) ||
      first < 1 || first > last || last > headings_.size()) {
    return false;
  }
  for (size_t number = first; number <= last; ++number) columns.push_back(number - 1);
  return true;
}

absl::StatusOr<std::vector<size_t>> ColumnFinder::FindAll(
    const std::string& option, std::span<const std::string> references) const {
  std::vector<size_t> columns;
  for (const std::string& reference : references) {
    // A name may itself have a comma.
    if (Append(reference, columns)) continue;
    for (const std::string& item : std::vector<std::string>(absl::StrSplit(reference, ','))) {
      if (Append(item, columns)) continue;
      constexpr size_t kListed = 30;
      std::vector<std::string> names;
      for (const Heading& heading : headings_.first(std::min(headings_.size(), kListed))) {
        names.push_back(Quoted(heading.name));
      }
      return Invalid("{} {}: there is no such column. The {} columns are {}{}", option,
                     Quoted(item), headings_.size(), fmt::join(names, ", "),
                     headings_.size() > kListed ? ", ..." : "");
    }
  }
  return columns;
}

}  // namespace forewarn::files
