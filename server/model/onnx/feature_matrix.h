#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/model/onnx/graph.h"
#include "server/model/sample_coder.h"

namespace forewarn::onnx_file {

// The graph's inputs as one matrix of doubles, with a row for each sample.
struct FeatureMatrix {
  // The number that a model wants for a nominal feature's code, as TestRows defines codes.
  using NumberOf = absl::FunctionRef<float(uint32_t feature, uint32_t code)>;

  // Declares the inputs: "numbers" and "categories", each if the station has such features.
  FeatureMatrix(Graph& graph, const SampleCoder& coder, NumberOf number_of);

  Value values;
  // A vector of one element.
  Value row_count;
  // By the table's feature, its column.
  std::vector<int64_t> columns;
  // The last column holds zeros, for a model that uses no feature to point at.
  int64_t zero_column = 0;
};

}  // namespace forewarn::onnx_file
