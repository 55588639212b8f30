#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/input.h"
#include "forewarn/v1/diagnosis.pb.h"

// The CSV file in which suspects go out for review and come back.
namespace forewarn::cli {

std::string SuspectsSheet(const v1::LabelReview& review, const Input& input);

struct ReviewedLabel {
  std::string sample_id;
  std::string label;
};

// Each row's label, from the column new_label if that has any and otherwise from label. Rows that
// are blank there are left out. Fails on a sample that is given two labels.
absl::StatusOr<std::vector<ReviewedLabel>> ReadReviewedSheet(const std::string& path,
                                                             const std::string& encoding);

}  // namespace forewarn::cli
