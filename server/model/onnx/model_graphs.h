#pragma once

#include "server/learners/boosting/boosted_trees.h"
#include "server/learners/kernels/kernel_model.h"
#include "server/learners/trees/tree_model.h"
#include "server/model/onnx/graph.h"
#include "server/model/sample_coder.h"

// Each function adds the graph's inputs and a model. It gives a matrix of floats or doubles with a
// row for each sample, in proportion to the scores of the model's own Predict.
namespace forewarn::onnx_file {

Value AddBoostedTrees(Graph& graph, const SampleCoder& coder, const BoostedTrees& model);
Value AddKernelModel(Graph& graph, const SampleCoder& coder, const KernelModel& model);
Value AddTreeModel(Graph& graph, const SampleCoder& coder, const TreeModel& model);

}  // namespace forewarn::onnx_file
