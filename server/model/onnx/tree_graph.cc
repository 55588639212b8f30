// ONNX's tree operators send a row that lacks a feature down one branch, whereas these trees share
// it among all. So the trees are tables here, and a loop walks them. It keeps a list of visits,
// each a row with a weight at a node, and takes all of them one level down at a time.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "server/model/onnx/feature_matrix.h"
#include "server/model/onnx/model_graphs.h"

namespace forewarn::onnx_file {
namespace {

// All the trees' nodes in one list, and all their votes in another.
struct NodeTables {
  NodeTables(const TreeModel& model, const FeatureMatrix& matrix, int64_t key_stride) {
    for (const StoredTree& tree : model.trees) {
      const int64_t root = roots.emplace_back(firsts.size());
      shares.resize(root + tree.nodes.size());
      share_starts.resize(shares.size());
      for (const TreeNode& node : tree.nodes) {
        const bool is_leaf = node.kind == TreeNode::Kind::kLeaf;
        const bool is_nominal = node.kind == TreeNode::Kind::kNominal;
        double start = 0;
        for (uint32_t child = node.first; !is_leaf && child < node.first + node.count; ++child) {
          shares[root + child] = tree.nodes[child].share;
          share_starts[root + child] = std::exchange(start, start + tree.nodes[child].share);
          if (!is_nominal || tree.nodes[child].category == kMissing) continue;
          keys.push_back(std::ssize(firsts) * key_stride + tree.nodes[child].category);
          keyed_children.push_back(root + child);
        }
        columns.push_back(is_leaf ? -1 : matrix.columns[node.feature]);
        // Every category is above this, and so goes to the last child unless it has a key.
        thresholds.push_back(is_nominal ? -1 : node.threshold);
        firsts.push_back(node.first + (is_leaf ? std::ssize(labels) : root));
        counts.push_back(node.count);
        rounding_starts.push_back(node.rounding_start);
      }
      for (const LeafVote& vote : tree.votes) {
        labels.push_back(vote.label);
        frequencies.push_back(vote.frequency);
      }
    }
  }

  std::vector<int64_t> roots;
  // By node. A leaf's column is negative.
  std::vector<int64_t> columns;
  std::vector<double> thresholds;
  std::vector<int64_t> firsts;
  std::vector<int64_t> counts;
  std::vector<int64_t> rounding_starts;
  std::vector<double> shares;
  std::vector<double> share_starts;
  // A nominal node's children, by node * key_stride + category. The operator needs at least one.
  std::vector<int64_t> keys = {-1};
  std::vector<int64_t> keyed_children = {-1};
  // By vote.
  std::vector<int64_t> labels;
  std::vector<double> frequencies;
};

// Three vectors of one length.
struct Visits {
  Value rows;
  Value nodes;
  Value weights;
};

// Writes the body of the loop.
class LevelWriter {
 public:
  LevelWriter(Graph& outer, const TreeModel& model, const FeatureMatrix& matrix,
              const NodeTables& tables, int64_t key_stride)
      : outer_(outer),
        model_(model),
        matrix_(matrix),
        tables_(tables),
        key_stride_(key_stride),
        firsts_(outer.Vector(tables.firsts)),
        counts_(outer.Vector(tables.counts)),
        columns_(outer.Vector(tables.columns)) {}

  onnx::GraphProto Write() && {
    body_.Input("level", kInt64, {});
    body_.Input("going_on", kBool, {});
    const Value sums = body_.Input("sums", kDouble, {kAnySize});
    const Visits visits = {body_.Input("rows", kInt64, {kAnySize}),
                           body_.Input("nodes", kInt64, {kAnySize}),
                           body_.Input("weights", kDouble, {kAnySize})};
    const Value at_leaf = body_.Op("Less", {At(columns_, visits.nodes), Whole(0)});
    const Value next_sums = AddVotes(sums, Keep(visits, at_leaf));
    const Visits next = Descend(Keep(visits, body_.Op("Not", {at_leaf})));
    body_.Output(body_.Op("Greater", {body_.Op("Size", {next.rows}), Whole(0)}), "next_going_on",
                 kBool, {});
    body_.Output(next_sums, "next_sums", kDouble, {kAnySize});
    body_.Output(next.rows, "next_rows", kInt64, {kAnySize});
    body_.Output(next.nodes, "next_nodes", kInt64, {kAnySize});
    body_.Output(next.weights, "next_weights", kDouble, {kAnySize});
    return std::move(body_).Finish();
  }

 private:
  // Each element repeated: for every copy, which element it is of and which copy it is, from 0.
  struct Copies {
    Value owners;
    Value places;
  };

  Value Whole(int64_t number) { return body_.Scalar(number); }
  Value At(const Value& vector, const Value& indexes) {
    return body_.Op("GatherElements", {vector, indexes});
  }
  Value Add(const Value& a, const Value& b) { return body_.Op("Add", {a, b}); }
  Value Sub(const Value& a, const Value& b) { return body_.Op("Sub", {a, b}); }
  Value Mul(const Value& a, const Value& b) { return body_.Op("Mul", {a, b}); }
  Value Where(const Value& test, const Value& a, const Value& b) {
    return body_.Op("Where", {test, a, b});
  }

  Visits Keep(const Visits& visits, const Value& wanted) {
    const auto keep = [&](const Value& vector) -> Value {
      return body_.Op("Compress", {vector, wanted}).Set("axis", 0);
    };
    return {keep(visits.rows), keep(visits.nodes), keep(visits.weights)};
  }

  // Each count is at least 1, but there may be none.
  Copies Repeat(const Value& counts) {
    const Value zero = body_.Vector<int64_t>({0});
    const Value last = body_.Vector<int64_t>({-1});
    const Value bounds =
        body_.Op("CumSum", {body_.Op("Concat", {zero, counts}).Set("axis", 0), Whole(0)});
    const Value total = body_.Op("Gather", {bounds, last});
    const Value starts = body_.Op("Slice", {bounds, zero, last});
    const Value marks =
        body_.Op("ScatterElements", {body_.Filled<int64_t>(total, 0), starts,
                                     body_.Filled<int64_t>(body_.Op("Shape", {starts}), 1)});
    const Value owners = Sub(body_.Op("CumSum", {marks, Whole(0)}), Whole(1));
    const Value indexes = body_.Op("Range", {Whole(0), body_.Op("Squeeze", {total}), Whole(1)});
    return {owners, Sub(indexes, At(starts, owners))};
  }

  Value AddVotes(const Value& sums, const Visits& leaves) {
    const Copies copies = Repeat(At(counts_, leaves.nodes));
    const Value votes = Add(At(firsts_, At(leaves.nodes, copies.owners)), copies.places);
    const Value cells = Add(Mul(At(leaves.rows, copies.owners), Whole(model_.class_count)),
                            At(outer_.Vector(tables_.labels), votes));
    const Value amounts =
        Mul(At(leaves.weights, copies.owners), At(outer_.Vector(tables_.frequencies), votes));
    return body_.Op("ScatterElements", {sums, cells, amounts}).Set("reduction", "add");
  }

  // A visit with a value goes to one child, and one without to all that get some of its weight.
  Visits Descend(const Visits& visits) {
    const Value cells =
        Add(Mul(visits.rows, Whole(matrix_.zero_column + 1)), At(columns_, visits.nodes));
    const Value values =
        At(outer_.Op("Reshape", {matrix_.values, outer_.Vector<int64_t>({-1})}), cells);
    const Value known = body_.IsKnown(values);
    const Value first = At(firsts_, visits.nodes);
    const Value count = At(counts_, visits.nodes);
    const Value child =
        ChildOf(visits.nodes, Where(known, values, body_.Scalar(0.0)), first, count);

    const Copies copies = Repeat(Where(known, Whole(1), count));
    const Value children = Add(At(Where(known, child, first), copies.owners), copies.places);
    const Value whole = At(visits.weights, copies.owners);
    const Value weights = Where(At(known, copies.owners), whole,
                                Share(whole, At(visits.nodes, copies.owners), children));
    return Keep({At(visits.rows, copies.owners), children, weights},
                body_.Op("Greater", {weights, body_.Scalar(0.0)}));
  }

  Value ChildOf(const Value& nodes, const Value& values, const Value& first, const Value& count) {
    const Value above = body_.Op("Greater", {values, At(outer_.Vector(tables_.thresholds), nodes)});
    const Value by_threshold = Where(above, Sub(Add(first, count), Whole(1)), first);
    // A numeric node has no keys, and clipping keeps its values from making those of another.
    const Value category =
        body_.Op("Clip", {values, body_.Scalar(0.0), body_.Scalar<double>(key_stride_ - 1)});
    const Value key = Add(Mul(nodes, Whole(key_stride_)), body_.Cast(category, kInt64));
    const Value by_key = body_.Op("LabelEncoder", {key}, kMlDomain)
                             .Set("keys_int64s", tables_.keys)
                             .Set("values_int64s", tables_.keyed_children)
                             .Set("default_int64", -1);
    return Where(body_.Op("Less", {by_key, Whole(0)}), by_threshold, by_key);
  }

  // As TreeModel shares a weight, which is a whole number of units.
  Value Share(const Value& weights, const Value& parents, const Value& children) {
    const Value shares = At(outer_.Vector(tables_.shares), children);
    if (!model_.rounds_shares) return body_.Op("Round", {Mul(weights, shares)});
    const Value begin = At(outer_.Vector(tables_.share_starts), children);
    const Value start =
        Mul(body_.Cast(At(outer_.Vector(tables_.rounding_starts), parents), kDouble),
            body_.Scalar(1 / ShareRange::kWhole));
    // The cast rounds down.
    const auto units_below = [&](const Value& share) {
      return body_.Cast(Add(Mul(weights, share), start), kInt64);
    };
    return body_.Cast(Sub(units_below(Add(begin, shares)), units_below(begin)), kDouble);
  }

  Graph& outer_;
  const TreeModel& model_;
  const FeatureMatrix& matrix_;
  const NodeTables& tables_;
  int64_t key_stride_;
  Value firsts_;
  Value counts_;
  Value columns_;
  Graph body_{"level"};
};

}  // namespace

Value AddTreeModel(Graph& graph, const SampleCoder& coder, const TreeModel& model) {
  const FeatureMatrix matrix(graph, coder, [](uint32_t /*feature*/, uint32_t code) -> float {
    return code == kMissing ? NAN : code;
  });
  int64_t key_stride = 1;
  for (const SampleCoder::Source& source : coder.sources()) {
    key_stride = std::max<int64_t>(key_stride, source.categories.size() + 1);
  }
  const NodeTables tables(model, matrix, key_stride);
  onnx::GraphProto body = LevelWriter(graph, model, matrix, tables, key_stride).Write();

  // At first each row visits each root.
  const auto times_rows = [&](int64_t count) -> Value {
    return graph.Op("Mul", {matrix.row_count, graph.Scalar(count)});
  };
  const Value visit_count = times_rows(std::ssize(tables.roots));
  const Value visits = graph.Op(
      "Range",
      {graph.Scalar<int64_t>(0), graph.Op("Squeeze", {visit_count}), graph.Scalar<int64_t>(1)});
  const Value rows = graph.Op("Div", {visits, graph.Scalar(std::ssize(tables.roots))});
  const Value nodes = graph.Op("Tile", {graph.Vector(tables.roots), matrix.row_count});
  const double units = model.rounds_shares ? kOneRow >> Rounding::kSixteenthBits : kOneRow;
  const Value starts = graph.Cast(graph.Scalar<int64_t>(1), kBool);
  Node loop = graph.Op("Loop", {"", starts, graph.Filled(times_rows(model.class_count), 0.0), rows,
                                nodes, graph.Filled(visit_count, units)});
  loop.Set("body", std::move(body));
  // The last visits, of which there are none.
  for (int output = 0; output < 3; ++output) loop.AddOutput();
  return graph.Op("Reshape",
                  {loop, graph.Vector<int64_t>({-1, static_cast<int64_t>(model.class_count)})});
}

}  // namespace forewarn::onnx_file
