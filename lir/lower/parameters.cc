#include "lir/lower/parameters.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "abi/launch.h"
#include "lir/lower/lower.h"

namespace sunda::lir {
namespace {

constexpr int kHeaderParameters = kScratchBytesParameter + 1;

}  // namespace

Parameters::Parameters(const StructuredGraph& graph, LaunchInvariants& invariants,
                       Function& function, KernelInterface& interface)
    : graph_(graph),
      invariants_(invariants),
      function_(function),
      interface_(interface),
      registers_(kHeaderParameters, kNoReg) {
  function.parameters = {
      {Type::kI64, offsetof(LaunchHeader, save_area), "save_area"},
      {Type::kI64, offsetof(LaunchHeader, heap), "heap"},
      {Type::kI32, offsetof(LaunchHeader, begin[0]), "begin_x"},
      {Type::kI32, offsetof(LaunchHeader, begin[1]), "begin_y"},
      {Type::kI32, offsetof(LaunchHeader, begin[2]), "begin_z"},
      {Type::kI32, offsetof(LaunchHeader, end[0]), "end_x"},
      {Type::kI32, offsetof(LaunchHeader, end[1]), "end_y"},
      {Type::kI32, offsetof(LaunchHeader, end[2]), "end_z"},
      {Type::kI32, offsetof(LaunchHeader, scratch), "scratch"},
      {Type::kI32, offsetof(LaunchHeader, scratch_bytes), "scratch_bytes"},
  };
  interface.parameter_bytes = sizeof(LaunchHeader);
}

Reg Parameters::Read(int index) {
  if (registers_[index] == kNoReg) {
    registers_[index] = function_.NewRegister(function_.parameters[index].type);
    reads_.push_back(
        {.opcode = Opcode::kParameter, .result = registers_[index], .immediate = index});
  }
  return registers_[index];
}

std::string Parameters::NameOf(NodeId id) const {
  const Node& node = graph_[id];
  if (node.op == Op::kParam) return "arg" + std::to_string(node.index());
  if (node.op == Op::kArrayLength && graph_[node.in[0]].op == Op::kParam) {
    return NameOf(node.in[0]) + "_length";
  }
  return "invariant" + std::to_string(interface_.parameters.size());
}

uint32_t Parameters::Find(NodeId id, KernelParameter::Role role) {
  const uint32_t step = invariants_.StepOf(id);
  std::vector<KernelParameter>& parameters = interface_.parameters;
  // A kernel with more is refused, and a search of them all would make that slow.
  for (uint32_t i = 0; i < std::min<size_t>(parameters.size(), kMaxParameterBytes / 4); ++i) {
    if (parameters[i].step == step && parameters[i].role == role) return i;
  }
  const Type own = graph_[id].type;
  const Type type = role == KernelParameter::kElements ? Type::kI64
                    : IsInteger(own) || IsFloat(own)   ? own
                                                       : Type::kI32;
  const uint32_t size = BitWidth(type) / 8;
  const uint32_t offset = (interface_.parameter_bytes + size - 1) / size * size;
  interface_.parameter_bytes = offset + size;
  function_.parameters.push_back(
      {type, offset, NameOf(id) + (role == KernelParameter::kElements ? "_elements" : "")});
  parameters.push_back({role, type, step, offset});
  registers_.push_back(kNoReg);
  return static_cast<uint32_t>(parameters.size() - 1);
}

Reg Parameters::ValueOf(NodeId id) {
  const Type type = graph_[id].type;
  const Reg passed =
      Read(kHeaderParameters +
           static_cast<int>(Find(
               id, type == Type::kRef ? KernelParameter::kReference : KernelParameter::kScalar)));
  if (type != Type::kBool) return passed;
  const Reg condition = function_.NewRegister(Type::kBool);
  reads_.push_back({.opcode = Opcode::kNe,
                    .result = condition,
                    .in = {passed, function_.NewConstant(Type::kI32, {}), kNoReg, kNoReg}});
  return condition;
}

Reg Parameters::ElementsOf(NodeId array, HeapUse use, bool by_every_item) {
  const uint32_t index = Find(array, KernelParameter::kElements);
  KernelParameter& parameter = interface_.parameters[index];
  parameter.use.reads |= use.reads;
  parameter.use.writes |= use.writes;
  parameter.use.adds |= use.adds;
  parameter.writes_every_item |= by_every_item;
  return Read(kHeaderParameters + static_cast<int>(index));
}

}  // namespace sunda::lir
