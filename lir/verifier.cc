#include "lir/verifier.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "graph/signature.h"
#include "lir/allocate/liveness.h"

namespace sunda::lir {
namespace {

// What is wrong, if anything.
using Fault = std::optional<std::string_view>;

Fault Unless(bool holds, std::string_view fault) { return holds ? Fault() : fault; }

class Verifier {
 public:
  Verifier(const Function& function, const Allocation& allocation)
      : function_(function),
        locations_(allocation.locations),
        is_selected_(std::ranges::any_of(function.code, [](const Instruction& instruction) {
          return instruction.opcode >= Opcode::kFirstMachineOpcode;
        })) {}

  absl::Status Run() const {
    uint32_t next = 0;
    for (const Block& block : function_.blocks) {
      if (block.begin != next || block.end <= block.begin || block.end > function_.code.size()) {
        return Fail("block", &block - function_.blocks.data(), "does not follow the last one");
      }
      for (; next < block.end; ++next) {
        const Instruction& instruction = function_.code[next];
        Fault fault = CheckPlace(instruction, block, next + 1 == block.end);
        if (!fault) fault = CheckRegisters(instruction);
        if (!fault && !is_selected_) fault = CheckTypes(instruction);
        if (fault) return Fail("instruction", next, *fault);
      }
    }
    if (next != function_.code.size()) return Fail("instruction", next, "is in no block");
    return CheckWrites();
  }

 private:
  static absl::Status Fail(std::string_view what, int64_t number, std::string_view fault) {
    return absl::InternalError(
        absl::StrCat(std::string(what), " ", number, " ", std::string(fault)));
  }

  Type TypeOf(Reg reg) const {
    if (reg == kNoReg) return Type::kVoid;
    return VectorOf(function_.type(reg), function_.registers[reg].lanes);
  }

  Fault CheckPlace(const Instruction& instruction, const Block& block, bool is_last) const {
    const Opcode opcode = instruction.opcode;
    const int count = opcode == Opcode::kBranch ? 2 : opcode == Opcode::kJump ? 1 : 0;
    if (is_last != (count > 0 || opcode == Opcode::kReturn)) {
      return "is misplaced: a block has one terminator, at its end";
    }
    for (int way = 0; is_last && way < 2; ++way) {
      const BlockId to = block.successors[way];
      if (way < count ? to == 0 || to >= function_.blocks.size() : to != kNoBlock) {
        return "has the wrong successors";
      }
    }
    return std::nullopt;
  }

  Fault CheckRegisters(const Instruction& instruction) const {
    const auto [a, b, c, d] = instruction.in;
    for (const Reg reg : {instruction.result, a, b, c, d}) {
      if (reg == kNoReg) continue;
      if (reg >= function_.registers.size()) return "names a register that does not exist";
      const Register& info = function_.registers[reg];
      if (info.stride != 0 && info.lanes != 1) return "names a vector that has a stride";
    }
    return Unless(instruction.result == kNoReg || !function_.is_constant(instruction.result),
                  "writes a constant");
  }

  Fault CheckTypes(const Instruction& instruction) const {
    const Type result = TypeOf(instruction.result);
    const Type first = TypeOf(instruction.in[0]);
    const bool takes_mask = IsVector(first) && ElementOf(first) == Type::kBool;
    switch (instruction.opcode) {
      case Opcode::kMove: return Unless(result == first, "moves between types");
      case Opcode::kParameter:
        return Unless(std::cmp_less(instruction.immediate, function_.parameters.size()) &&
                          function_.parameters[instruction.immediate].type == result,
                      "reads no such parameter");
      case Opcode::kBranch: return Unless(first == Type::kBool, "needs a condition");
      case Opcode::kLoad: return CheckAccess(instruction, result);
      case Opcode::kStore:
      case Opcode::kStoreLanes:
      case Opcode::kAtomicAdd:
      case Opcode::kExchange:
      case Opcode::kCompareExchange: return CheckAccess(instruction, TypeOf(instruction.in[2]));
      case Opcode::kOrRoutine: return CheckAs(Op::kOrRoutine, instruction, 3);
      case Opcode::kBroadcast: return CheckAs(Op::kBroadcast, instruction);
      case Opcode::kAnyLane: return CheckAs(Op::kAnyLane, instruction);
      case Opcode::kCountLanes: return CheckAs(Op::kCountLanes, instruction);
      case Opcode::kRank: return CheckAs(Op::kRank, instruction);
      case Opcode::kActiveLanes: return Unless(takes_mask && result == Type::kI64, "needs a mask");
      default:
        if (instruction.opcode > Opcode::kMove) return std::nullopt;
        return CheckAs(static_cast<Op>(instruction.opcode), instruction);
    }
  }

  // As the graph's op, of which it has that many inputs at most.
  Fault CheckAs(Op op, const Instruction& instruction, int most = Instruction::kMaxInputs) const {
    const auto count = std::find(instruction.in, instruction.in + most, kNoReg) - instruction.in;
    const Node node{op, TypeOf(instruction.result), static_cast<uint16_t>(count)};
    const Type operand = TypeOf(instruction.in[IsOperand(op, 0) ? 0 : 1]);
    const Typing typing = TypingOf({}, node, operand);
    const auto type_of = [&](Reg reg) { return TypeOf(reg); };
    return Unless(
        Admits(op, operand, node.type) && typing.result == node.type &&
            std::ranges::equal(std::span(instruction.in, count), typing.inputs, {}, type_of),
        "has types that its op does not");
  }

  Fault CheckAccess(const Instruction& access, Type value) const {
    const int lanes = LanesOf(value);
    const auto is_of = [&](Reg reg, Type element) {
      return TypeOf(reg) == element || TypeOf(reg) == VectorOf(element, lanes);
    };
    const auto [base, index, stored, last] = access.in;
    if (!is_of(base, Type::kI64) || (index != kNoReg && !is_of(index, Type::kI32))) {
      return "has no address";
    }
    if (ElementOf(value) != sunda::TypeOf(access.kind) && !FitsNarrowLanes(access.kind, value)) {
      return "has a value that its kind cannot hold";
    }
    if (access.opcode == Opcode::kCompareExchange) {
      return Unless(TypeOf(last) == value, "expects a value of another type");
    }
    return Unless(last == kNoReg || TypeOf(last) == MaskOf(lanes), "has a mask of other lanes");
  }

  // What is read before it is written is live at the very start.
  absl::Status CheckWrites() const {
    const Liveness liveness(function_, [&](Reg reg) {
      return reg >= locations_.size() || locations_[reg].where != Location::kSlot;
    });
    for (Reg reg = 0; reg < function_.registers.size(); ++reg) {
      if (!liveness.ranges(reg).empty() && liveness.ranges(reg).front().from == 0) {
        return Fail("register", reg, "may be read before it is written");
      }
    }
    return absl::OkStatus();
  }

  const Function& function_;
  const std::vector<Location>& locations_;
  const bool is_selected_;
};

}  // namespace

absl::Status Verify(const Function& function, const Allocation& allocation) {
  return Verifier(function, allocation).Run();
}

}  // namespace sunda::lir
