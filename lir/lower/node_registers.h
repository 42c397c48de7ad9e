// The register that holds the value of each node, while a graph is lowered.

#ifndef SUNDA_LIR_LOWER_NODE_REGISTERS_H_
#define SUNDA_LIR_LOWER_NODE_REGISTERS_H_

#include <vector>

#include "graph/graph.h"
#include "lir/lir.h"
#include "lir/lower/parameters.h"

namespace sunda::lir {

class NodeRegisters {
 public:
  NodeRegisters(const StructuredGraph& graph, Function& function, Parameters& parameters)
      : graph_(graph),
        function_(function),
        parameters_(parameters),
        registers_(graph.node_count(), kNoReg) {}

  bool contains(NodeId id) const { return registers_[id] != kNoReg; }
  void Set(NodeId id, Reg reg) { registers_[id] = reg; }

  // A constant, a Phi and a launch-invariant node get theirs when they are first used.
  Reg Use(NodeId id) {
    if (id == kNoNode) return kNoReg;
    Reg& reg = registers_[id];
    if (reg != kNoReg) return reg;
    const Node& node = graph_[id];
    if (node.op == Op::kConstant) return reg = function_.NewConstant(TypeOf(id), node.value());
    if (node.op != Op::kPhi) return reg = parameters_.ValueOf(id);
    reg = function_.NewRegister(TypeOf(id));
    function_.registers[reg].phi_of = node.block;
    return reg;
  }

  // A reference is an offset in the launch heap.
  Type TypeOf(NodeId id) const {
    return graph_[id].type == Type::kRef ? Type::kI32 : graph_[id].type;
  }

 private:
  const StructuredGraph& graph_;
  Function& function_;
  Parameters& parameters_;
  std::vector<Reg> registers_;  // By node.
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOWER_NODE_REGISTERS_H_
