#include "server/model/onnx/graph.h"

#include "absl/strings/str_cat.h"

namespace forewarn::onnx_file {
namespace {

void Declare(const std::string& name, Type type, const std::vector<int64_t>& shape,
             onnx::ValueInfoProto& info) {
  info.set_name(name);
  onnx::TypeProto::Tensor& tensor = *info.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(type);
  onnx::TensorShapeProto& dimensions = *tensor.mutable_shape();
  for (const int64_t size : shape) {
    onnx::TensorShapeProto::Dimension& dimension = *dimensions.add_dim();
    if (size != kAnySize) dimension.set_dim_value(size);
  }
}

}  // namespace

onnx::AttributeProto& Node::Add(const char* name, onnx::AttributeProto::AttributeType type) {
  onnx::AttributeProto& attribute = *node_->add_attribute();
  attribute.set_name(name);
  attribute.set_type(type);
  return attribute;
}

Node& Node::Set(const char* name, int64_t value) {
  Add(name, onnx::AttributeProto::INT).set_i(value);
  return *this;
}

Node& Node::Set(const char* name, const std::string& value) {
  Add(name, onnx::AttributeProto::STRING).set_s(value);
  return *this;
}

Node& Node::Set(const char* name, const std::vector<int64_t>& values) {
  Add(name, onnx::AttributeProto::INTS).mutable_ints()->Add(values.begin(), values.end());
  return *this;
}

Node& Node::Set(const char* name, const std::vector<float>& values) {
  Add(name, onnx::AttributeProto::FLOATS).mutable_floats()->Add(values.begin(), values.end());
  return *this;
}

Node& Node::Set(const char* name, const std::vector<std::string>& values) {
  Add(name, onnx::AttributeProto::STRINGS).mutable_strings()->Add(values.begin(), values.end());
  return *this;
}

Node& Node::Set(const char* name, onnx::TensorProto tensor) {
  *Add(name, onnx::AttributeProto::TENSOR).mutable_t() = std::move(tensor);
  return *this;
}

Node& Node::Set(const char* name, onnx::GraphProto graph) {
  *Add(name, onnx::AttributeProto::GRAPH).mutable_g() = std::move(graph);
  return *this;
}

Node& Node::SetFloat(const char* name, float value) {
  Add(name, onnx::AttributeProto::FLOAT).set_f(value);
  return *this;
}

Value Node::AddOutput() {
  Value name = absl::StrCat(node_->output(0), "_", node_->output_size());
  node_->add_output(name);
  return name;
}

Value Graph::NewName() {
  return absl::StrCat(graph_.name(), "_", graph_.node_size() + graph_.initializer_size());
}

Value Graph::Input(const std::string& name, Type type, const std::vector<int64_t>& shape) {
  Declare(name, type, shape, *graph_.add_input());
  return name;
}

void Graph::Output(const Value& value, const std::string& name, Type type,
                   const std::vector<int64_t>& shape) {
  Op("Identity", {value});
  graph_.mutable_node()->rbegin()->set_output(0, name);
  Declare(name, type, shape, *graph_.add_output());
}

Node Graph::Op(const char* type, const std::vector<Value>& inputs, const char* domain) {
  const Value output = NewName();
  onnx::NodeProto& node = *graph_.add_node();
  node.set_op_type(type);
  node.set_domain(domain);
  node.mutable_input()->Add(inputs.begin(), inputs.end());
  node.add_output(output);
  return Node(node);
}

Value Graph::Constant(onnx::TensorProto tensor) {
  tensor.set_name(NewName());
  return (*graph_.add_initializer() = std::move(tensor)).name();
}

}  // namespace forewarn::onnx_file
