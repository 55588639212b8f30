#pragma once

#include <span>
#include <string>
#include <vector>

#include "forewarn/v1/sample.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// A station's samples as the learners see them: without the ignored features, and with the merged
// labels.
class SampleView {
 public:
  SampleView(std::span<const v1::Feature> features, v1::Settings settings);

  // The features that are left, to make a Table with.
  const std::vector<v1::Feature>& features() const { return features_; }

  // Fits a sample to that table. It must have a value for each of the station's features, and need
  // not have a label.
  void Apply(v1::Sample& sample) const;

  // What a stored label counts as.
  std::string LabelOf(const std::string& label) const;

 private:
  v1::Settings settings_;
  std::vector<v1::Feature> features_;
  // The places of those features among a sample's numbers and categories.
  std::vector<int> kept_numbers_;
  std::vector<int> kept_categories_;
};

}  // namespace forewarn
