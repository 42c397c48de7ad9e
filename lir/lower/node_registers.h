// The register that holds the value of each node, while a graph is lowered.

#ifndef SUNDA_LIR_LOWER_NODE_REGISTERS_H_
#define SUNDA_LIR_LOWER_NODE_REGISTERS_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "graph/graph.h"
#include "lir/function_writer.h"
#include "lir/lir.h"
#include "lir/lower/parameters.h"

namespace sunda::lir {

// A vector of i32s that is `first + n * stride` in lane n, or of any type with a stride of 0.
struct Progression {
  NodeId first;
  int32_t stride;
};

// A node that is no Ramp or Broadcast is its own `first`.
Progression ProgressionOf(const StructuredGraph& graph, NodeId id);

class NodeRegisters {
 public:
  NodeRegisters(const StructuredGraph& graph, FunctionWriter& out, Parameters& parameters)
      : graph_(graph), out_(out), parameters_(parameters), registers_(graph.node_count(), kNoReg) {}

  bool contains(NodeId id) const { return registers_[id] != kNoReg; }
  void Set(NodeId id, Reg reg) { registers_[id] = reg; }
  void BeginBlock() { copies_.clear(); }

  // A constant, a Phi and a launch-invariant node get theirs when they are first used.
  Reg Use(NodeId id) {
    return id == kNoNode || contains(id) ? Known(id) : registers_[id] = New(id);
  }
  // A register with the value of the scalar, and with that stride.
  Reg WithStride(Reg reg, int32_t stride);
  Reg Broadcast(Reg scalar, Type element, int lanes);
  // The node's value in that many lanes, spread here unless it is a vector of its own.
  Reg Spread(NodeId id, int lanes);

  // Of an element. A reference is an offset in the launch heap.
  Type TypeOf(NodeId id) const {
    const Type element = ElementOf(graph_[id].type);
    return element == Type::kRef ? Type::kI32 : element;
  }

 private:
  Reg Known(NodeId id) const { return id == kNoNode ? kNoReg : registers_[id]; }
  Reg New(NodeId id);

  const StructuredGraph& graph_;
  FunctionWriter& out_;
  Parameters& parameters_;
  std::vector<Reg> registers_;  // By node.
  // A register takes the first stride that it is asked for, and this block's copies any others.
  std::vector<bool> has_stride_;
  absl::flat_hash_map<std::pair<Reg, int32_t>, Reg> copies_;
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOWER_NODE_REGISTERS_H_
