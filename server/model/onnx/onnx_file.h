#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/model/classifier.h"

namespace forewarn {

// The learners whose classifiers can be saved.
const std::vector<std::string>& OnnxLearners();

// An ONNX file that labels samples as the classifier does, with its promise as metadata.
// docs/classifier.md describes the inputs and outputs. The learner must be one of those above.
absl::StatusOr<std::string> ToOnnx(const Classifier& classifier);

}  // namespace forewarn
