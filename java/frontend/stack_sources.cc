#include "java/frontend/stack_sources.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "java/frontend/descriptor.h"
#include "java/frontend/operand_stack.h"

namespace sunda::jvm {
namespace {

struct Effect {
  size_t pops;
  Kind pushes = Kind::kVoid;
};

Effect EffectOfCall(std::string_view descriptor, bool has_receiver) {
  const MethodDescriptor parsed = ParseMethodDescriptor(descriptor).value_or(MethodDescriptor{});
  return {parsed.parameters.size() + (has_receiver ? 1 : 0), DeclaredOf(parsed.result).kind};
}

// A cast counts as leaving its operand alone.
Effect EffectOf(const Instruction& instruction, const ConstantPool& pool) {
  const auto descriptor = [&] { return pool.Member(instruction.index()).descriptor; };
  switch (instruction.action) {
    case Action::kConstant:
    case Action::kPoolConstant:
    case Action::kLoadLocal: return {0, instruction.kind};
    case Action::kNegate: return {1, instruction.kind};
    case Action::kLoadElement:
    case Action::kBinary:
    case Action::kShift: return {2, instruction.kind};
    case Action::kConvert: return {1, static_cast<Kind>(instruction.a)};
    case Action::kCompare: return {2, Kind::kI32};
    case Action::kGetStatic: return {0, DeclaredOf(descriptor()).kind};
    case Action::kGetField: return {1, DeclaredOf(descriptor()).kind};
    case Action::kInvoke:
      return EffectOfCall(descriptor(), instruction.invoke() != Invoke::kStatic);
    case Action::kInvokeDynamic:
      return EffectOfCall(pool.Dynamic(instruction.index()).descriptor, false);
    case Action::kNew: return {0, Kind::kRef};
    case Action::kNewObjectArray:
    case Action::kNewPrimitiveArray: return {1, Kind::kRef};
    case Action::kNewMultiArray: return {static_cast<size_t>(instruction.b), Kind::kRef};
    case Action::kInstanceOf:
    case Action::kArrayLength: return {1, Kind::kI32};
    case Action::kStoreLocal:
    case Action::kPutStatic:
    case Action::kMonitorEnter:
    case Action::kMonitorExit:
    case Action::kIfZero:
    case Action::kSwitch:
    case Action::kThrow: return {1};
    case Action::kPutField:
    case Action::kIfCompare: return {2};
    case Action::kStoreElement: return {3};
    default: return {0};
  }
}

uint64_t BitOf(const Instruction& access) {
  return access.index() < 64 ? uint64_t{1} << access.index() : 0;
}

}  // namespace

StackSources::StackSources(const Bytecode& bytecode, const Code& code, const ConstantPool& pool,
                           const Instruction& goal)
    : bytecode_(bytecode), pool_(pool), states_(code.bytecodes.size()) {
  Arrive(0, {true});
  for (const Handler& handler : code.handlers) Arrive(handler.target, {true, 0, {Entry{}}});
  while (std::exchange(reached_more_, false)) {
    for (const Instruction& instruction : bytecode.instructions) {
      if (!states_[instruction.bci].is_reached) continue;
      if (&instruction == &goal) return;
      Step(instruction);
    }
  }
}

void StackSources::Arrive(uint32_t bci, const State& state) {
  State& known = states_[bci];
  if (!known.is_reached) {
    known = state;
    reached_more_ = true;
  }
  known.assigned |= state.assigned;
  for (size_t i = 0; i < std::min(known.stack.size(), state.stack.size()); ++i) {
    if (known.stack[i].source != state.stack[i].source) known.stack[i].source = nullptr;
  }
}

void StackSources::Step(const Instruction& instruction) {
  State state = states_[instruction.bci];
  const Action action = instruction.action;
  if (action == Action::kPop || action == Action::kDuplicate || action == Action::kSwap) {
    ShuffleStack(instruction, state.stack, [](const Entry& entry) { return entry.is_wide; });
  }
  const Effect effect = EffectOf(instruction, pool_);
  state.stack.resize(state.stack.size() - std::min(effect.pops, state.stack.size()));
  if (effect.pushes != Kind::kVoid) {
    state.stack.push_back({&instruction, Is64Bit(TypeOf(effect.pushes))});
  }
  if (action == Action::kStoreLocal) state.assigned |= BitOf(instruction);

  bytecode_.ForEachTarget(instruction, [&](uint32_t target) { Arrive(target, state); });
  if (instruction.falls_through()) Arrive((&instruction + 1)->bci, state);
}

const Instruction* StackSources::Operand(const Instruction& user, int operand) const {
  const std::vector<Entry>& stack = states_[user.bci].stack;
  const size_t index = stack.size() - EffectOf(user, pool_).pops + operand;
  return index < stack.size() ? stack[index].source : nullptr;
}

bool StackSources::MayBeAssigned(const Instruction& load) const {
  return (BitOf(load) & ~states_[load.bci].assigned) == 0;
}

}  // namespace sunda::jvm
