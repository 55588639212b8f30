#include "server/model/onnx/feature_matrix.h"

#include <string>

#include "proto/rules.h"

namespace forewarn::onnx_file {

FeatureMatrix::FeatureMatrix(Graph& graph, const SampleCoder& coder, NumberOf number_of)
    : columns(coder.sources().size()) {
  const Columns names = Columns::Of(coder.features());
  std::vector<Value> pieces;
  if (!names.numeric.empty()) {
    pieces.push_back(graph.Input("numbers", kDouble, {kAnySize, std::ssize(names.numeric)}));
  }
  const Value categories =
      names.nominal.empty()
          ? ""
          : graph.Input("categories", kString, {kAnySize, std::ssize(names.nominal)});
  row_count = graph.Op("Shape", {pieces.empty() ? categories : pieces.front()}).Set("end", 1);

  int64_t width = std::ssize(names.numeric);
  for (uint32_t feature = 0; feature < columns.size(); ++feature) {
    const SampleCoder::Source& source = coder.sources()[feature];
    columns[feature] = source.numeric ? source.place : width++;
    if (source.numeric) continue;
    std::vector<std::string> texts = {""};
    std::vector<float> numbers = {number_of(feature, kMissing)};
    for (uint32_t code = 0; code < source.categories.size(); ++code) {
      texts.push_back(source.categories.text(code));
      numbers.push_back(number_of(feature, code));
    }
    const Value coded =
        graph.Op("LabelEncoder", {graph.Columns(categories, {source.place})}, kMlDomain)
            .Set("keys_strings", texts)
            .Set("values_floats", numbers)
            .SetFloat("default_float", number_of(feature, source.categories.size()));
    pieces.push_back(graph.Cast(coded, kDouble));
  }
  zero_column = width;
  const Value shape = graph.Op("Concat", {row_count, graph.Vector<int64_t>({1})}).Set("axis", 0);
  pieces.push_back(graph.Filled(shape, 0.0));
  values = graph.Op("Concat", pieces).Set("axis", 1);
}

}  // namespace forewarn::onnx_file
