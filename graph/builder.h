// Writes a StructuredGraph, front to back.
//
//   Builder b(method);
//   const NodeId x = b.Param(0);
//   const Label negative = b.NewLabel(), done = b.NewLabel();
//   b.If(b.Compare(Op::kLt, x, b.I32(0)), negative, {}, done, {{x}});
//   if (b.Bind(negative)) b.Goto(done, {{b.Unary(Op::kNeg, x)}});
//   if (b.Bind(done)) b.Return(b.merged(0));
//   StructuredGraph graph = b.Finish();
//
// Edges carry values to their label, and Bind makes the Phis. A label is bound once, after all the
// edges to it; only EndLoop goes backwards. Nodes may be added only while a block is open.
//
// A folding builder simplifies and value-numbers each floating node as it is added, gives it a
// stamp, and drops the edge that a constant condition never takes. The result of any call may then
// be an older node.

#ifndef SUNDA_GRAPH_BUILDER_H_
#define SUNDA_GRAPH_BUILDER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace sunda {

enum class Label : uint32_t {};

class Builder {
 public:
  using Nodes = std::span<const NodeId>;

  // For a method's own graph: no folding. The entry block is open.
  explicit Builder(const Method& method);
  // For a graph that a compilation makes: folding.
  Builder(const Method& method, std::shared_ptr<Origins> origins, NodeId expected_nodes);

  // Every block must be closed and every loop ended.
  StructuredGraph Finish();

  // What has been built so far. Loop membership is not known until Finish.
  const StructuredGraph& graph() const { return graph_; }
  Origins& origins() { return *graph_.origins_; }
  Type type(NodeId id) const { return graph_[id].type; }

  // The position of the nodes that follow.
  void SetLine(int line);
  void SetPosition(PositionId position) { position_ = position; }
  PositionId position() const { return position_; }

  // Floating nodes.
  NodeId Floating(Op op, Type type, NodeId a = kNoNode, NodeId b = kNoNode, NodeId c = kNoNode,
                  uint64_t payload = 0);
  NodeId Constant(Type type, Value value) {
    return Floating(Op::kConstant, type, kNoNode, kNoNode, kNoNode, value.bits);
  }
  NodeId Bool(bool value) { return Constant(Type::kBool, Value::Bool(value)); }
  NodeId I32(int32_t value) { return Constant(Type::kI32, Value::I32(value)); }
  NodeId I64(int64_t value) { return Constant(Type::kI64, Value::I64(value)); }
  NodeId F32(float value) { return Constant(Type::kF32, Value::F32(value)); }
  NodeId F64(double value) { return Constant(Type::kF64, Value::F64(value)); }
  NodeId Null() { return Constant(Type::kRef, {}); }
  // Wraps `value` to the integer type.
  NodeId Integer(Type type, int64_t value) {
    return Constant(type, Value::Stored(KindOf(type), static_cast<uint64_t>(value)));
  }
  NodeId Param(uint32_t index);
  NodeId Unary(Op op, NodeId a) { return Floating(op, type(a), a); }
  NodeId Binary(Op op, NodeId a, NodeId b) { return Floating(op, type(a), a, b); }
  NodeId Compare(Op op, NodeId a, NodeId b) { return Floating(op, MaskOf(LanesOf(type(a))), a, b); }
  NodeId Select(NodeId condition, NodeId a, NodeId b) {
    return Floating(Op::kSelect, type(a), condition, a, b);
  }
  // With one lane it is the scalar itself.
  NodeId Broadcast(NodeId scalar, int lanes) {
    return lanes == 1 ? scalar : Floating(Op::kBroadcast, VectorOf(type(scalar), lanes), scalar);
  }
  NodeId Undefined(Type type) { return Floating(Op::kUndefined, type); }
  NodeId FrameState(uint32_t resume_point, Nodes inputs);
  // Records a fact that holds wherever `id` is computed. Only a folding builder keeps it.
  void Narrow(NodeId id, const Stamp& stamp);

  // Any fixed node but a Phi or a terminator.
  NodeId Fixed(Op op, Type type, Nodes inputs, uint64_t payload = 0);

  // Control.
  bool is_open() const { return open_; }
  BlockId current_block() const { return graph_.block_count() - 1; }
  Label NewLabel();
  void Goto(Label target, Nodes values = {});
  void If(NodeId condition, Label on_true, Nodes true_values, Label on_false, Nodes false_values);
  void If(NodeId condition, Label on_true, Label on_false) {
    If(condition, on_true, {}, on_false, {});
  }
  void Return(NodeId value = kNoNode);
  void ReturnToCaller(const Method& function, NodeId value);
  void Throw(NodeId exception);
  void Deoptimize(NodeId state, Exit exit);

  // Opens the label's block, or returns false if no edge leads to it. No block may be open. When
  // the only edge is the Goto just made, that block goes on instead.
  bool Bind(Label label);
  // The values that the last Bind or BeginLoop merged, in the order in which edges carry them.
  // Where all edges into a label carry one node there is no Phi. kNoNode on any edge merges to
  // kNoNode.
  NodeId merged(size_t index) const { return merged_[index]; }
  Nodes merged() const { return merged_; }

  // Goes from the open block into a new loop, whose header has a Phi for each of `initial` and is
  // returned. `state`, if given, resumes just before the loop.
  BlockId BeginLoop(Nodes initial, NodeId state = kNoNode);
  // Closes the open block with the back edge. If no block is open the loop never repeats.
  void EndLoop(BlockId header, Nodes next);

  // Whether a node would have had more than Node::kMaxInputs inputs. The graph is then unusable.
  bool overflowed() const { return overflowed_; }

 private:
  static constexpr uint32_t kNoArrival = UINT32_MAX;

  // An edge to a label that is not bound yet.
  struct Arrival {
    Edge edge;
    uint32_t first_value;
    uint32_t value_count;
    uint32_t previous;
  };

  NodeId Append(Op op, Type type, Nodes inputs, uint64_t payload, BlockId block);
  NodeId ValueNumber(Op op, Type type, NodeId a, NodeId b, NodeId c, uint64_t payload);
  void GrowValueTable();
  Stamp StampOfFloating(Op op, Type type, NodeId a, NodeId b, NodeId c, uint64_t payload) const;
  void Close(Op op, Nodes inputs, uint64_t payload = 0);
  void Arrive(Label target, uint32_t successor, Nodes values);
  BlockId Open(std::span<const Edge> predecessors);
  void Connect(Edge edge, BlockId to, uint32_t phi_index);
  NodeId Merge(Nodes values);

  StructuredGraph graph_;
  PositionId position_ = kNoPosition;
  bool open_ = false;
  bool overflowed_ = false;

  std::vector<uint32_t> last_arrival_;  // By label.
  std::vector<Arrival> arrivals_;
  std::vector<NodeId> arrival_values_;
  std::vector<NodeId> merged_;
  std::vector<uint32_t> scratch_arrivals_;
  std::vector<Edge> scratch_edges_;
  std::vector<NodeId> scratch_values_;

  std::vector<NodeId> value_table_;  // Open addressing over the floating nodes.
  uint32_t value_count_ = 0;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_BUILDER_H_
