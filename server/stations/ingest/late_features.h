#pragma once

#include <span>
#include <vector>

#include "forewarn/v1/sample.pb.h"

namespace forewarn {

// Where a station's late features are among a sample's values. Programs and files from before such
// a feature was added leave it out, and their samples must still be stored.
class LateFeatures {
 public:
  explicit LateFeatures(std::span<const v1::Feature> features);

  // For each of the numbers, and of the categories, whether it is late.
  const std::vector<bool>& numbers() const { return numbers_; }
  const std::vector<bool>& categories() const { return categories_; }

  // Appends missing values to a sample that ends before the last late features.
  void Pad(v1::Sample& sample) const;

  // Copies the late values that `into` lacks, and says whether there were any.
  bool Fill(const v1::Sample& from, v1::Sample& into) const;

 private:
  std::vector<bool> numbers_;
  std::vector<bool> categories_;
};

}  // namespace forewarn
