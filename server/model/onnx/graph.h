#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "onnx/onnx_pb.h"

namespace forewarn::onnx_file {

// The name of a tensor in a graph.
using Value = std::string;

using Type = onnx::TensorProto::DataType;
inline constexpr Type kBool = onnx::TensorProto::BOOL;
inline constexpr Type kDouble = onnx::TensorProto::DOUBLE;
inline constexpr Type kFloat = onnx::TensorProto::FLOAT;
inline constexpr Type kInt64 = onnx::TensorProto::INT64;
inline constexpr Type kString = onnx::TensorProto::STRING;

// The domain of the operators for classical machine learning.
inline constexpr char kMlDomain[] = "ai.onnx.ml";

// A size that is known only when the graph runs.
inline constexpr int64_t kAnySize = -1;

template <typename Element>
onnx::TensorProto Tensor(const std::vector<Element>& elements, const std::vector<int64_t>& shape) {
  onnx::TensorProto tensor;
  tensor.mutable_dims()->Add(shape.begin(), shape.end());
  if constexpr (std::is_same_v<Element, std::string>) {
    tensor.set_data_type(kString);
    tensor.mutable_string_data()->Add(elements.begin(), elements.end());
  } else if constexpr (std::is_same_v<Element, double>) {
    tensor.set_data_type(kDouble);
    tensor.mutable_double_data()->Add(elements.begin(), elements.end());
  } else if constexpr (std::is_same_v<Element, float>) {
    tensor.set_data_type(kFloat);
    tensor.mutable_float_data()->Add(elements.begin(), elements.end());
  } else {
    static_assert(std::is_same_v<Element, int64_t>);
    tensor.set_data_type(kInt64);
    tensor.mutable_int64_data()->Add(elements.begin(), elements.end());
  }
  return tensor;
}

// An operator in a graph. It stands for its first output, and its setters can be chained.
class Node {
 public:
  explicit Node(onnx::NodeProto& node) : node_(&node) {}

  // NOLINTNEXTLINE(google-explicit-constructor): operators are written inside one another.
  operator Value() const { return node_->output(0); }

  Node& Set(const char* name, int64_t value);
  Node& Set(const char* name, const std::string& value);
  Node& Set(const char* name, const std::vector<int64_t>& values);
  Node& Set(const char* name, const std::vector<float>& values);
  Node& Set(const char* name, const std::vector<std::string>& values);
  Node& Set(const char* name, onnx::TensorProto tensor);
  Node& Set(const char* name, onnx::GraphProto graph);
  Node& SetFloat(const char* name, float value);

  // Gives the operator a further output.
  Value AddOutput();

 private:
  onnx::AttributeProto& Add(const char* name, onnx::AttributeProto::AttributeType type);

  onnx::NodeProto* node_;
};

// Builds a graph of the operators that https://onnx.ai/onnx/operators/ defines.
class Graph {
 public:
  // `name` begins the names of its values, so a graph inside another needs one of its own.
  explicit Graph(const std::string& name) { graph_.set_name(name); }

  Value Input(const std::string& name, Type type, const std::vector<int64_t>& shape);
  void Output(const Value& value, const std::string& name, Type type,
              const std::vector<int64_t>& shape);

  Node Op(const char* type, const std::vector<Value>& inputs, const char* domain = "");
  Value Cast(const Value& value, Type type) { return Op("Cast", {value}).Set("to", type); }

  // A matrix's columns with these indexes.
  Value Columns(const Value& matrix, const std::vector<int64_t>& indexes) {
    return Op("Gather", {matrix, Vector(indexes)}).Set("axis", 1);
  }

  // An array of that shape, with the same number everywhere.
  template <typename Element>
  Value Filled(const Value& shape, Element number) {
    return Op("ConstantOfShape", {shape}).Set("value", Tensor<Element>({number}, {1}));
  }

  // False where a number is NaN.
  Value IsKnown(const Value& numbers) { return Op("Equal", {numbers, numbers}); }

  Value Constant(onnx::TensorProto tensor);

  template <typename Element>
  Value Scalar(Element element) {
    return Constant(Tensor<Element>({element}, {}));
  }

  template <typename Element>
  Value Vector(const std::vector<Element>& elements) {
    return Constant(Tensor(elements, {std::ssize(elements)}));
  }

  onnx::GraphProto Finish() && { return std::move(graph_); }

 private:
  Value NewName();

  onnx::GraphProto graph_;
};

}  // namespace forewarn::onnx_file
