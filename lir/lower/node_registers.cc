#include "lir/lower/node_registers.h"

namespace sunda::lir {

Progression ProgressionOf(const StructuredGraph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.op == Op::kRamp) return {node.in[0], graph[node.in[1]].value().i32()};
  return {node.op == Op::kBroadcast ? node.in[0] : id, 0};
}

Reg NodeRegisters::New(NodeId id) {
  const Node& node = graph_[id];
  Function& function = out_.function();
  if (node.op != Op::kConstant && node.op != Op::kUndefined && node.op != Op::kPhi) {
    return parameters_.ValueOf(id);
  }
  const Reg reg = node.op == Op::kPhi ? function.NewRegister(TypeOf(id))
                                      : function.NewConstant(TypeOf(id), node.value());
  function.registers[reg].lanes = static_cast<uint8_t>(LanesOf(node.type));
  return reg;
}

Reg NodeRegisters::WithStride(Reg reg, int32_t stride) {
  if (reg == kNoReg) return reg;
  std::vector<Register>& registers = out_.function().registers;
  has_stride_.resize(registers.size());
  if (!has_stride_[reg]) registers[reg].stride = stride;
  has_stride_[reg] = true;
  if (registers[reg].stride == stride) return reg;
  const auto [copy, is_new] = copies_.try_emplace({reg, stride});
  if (is_new) {
    copy->second = out_.Copy(reg);
    registers[copy->second].stride = stride;
  }
  return copy->second;
}

Reg NodeRegisters::Spread(NodeId id, int lanes) {
  const auto [first, stride] = ProgressionOf(graph_, id);
  if (LanesOf(graph_[first].type) == lanes) return Use(first);
  return Broadcast(WithStride(Use(first), stride), TypeOf(id), lanes);
}

Reg NodeRegisters::Broadcast(Reg scalar, Type element, int lanes) {
  return out_.Define(element,
                     {.opcode = Opcode::kBroadcast, .in = {scalar, kNoReg, kNoReg, kNoReg}}, lanes);
}

}  // namespace sunda::lir
