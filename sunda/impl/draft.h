// A function as a language wrote it: blocks in any order, over registers that may be written many
// times. ssa.h turns it into a graph. Nothing here checks anything, or minds being misused.

#ifndef SUNDA_SUNDA_IMPL_DRAFT_H_
#define SUNDA_SUNDA_IMPL_DRAFT_H_

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "graph/graph.h"
#include "sunda/failure.h"

namespace sunda::library {

using Register = uint32_t;

// Has no type and no value.
inline constexpr Register kNoRegister = 0;

struct Draft {
  // Stands for an assignment of one register to another.
  static constexpr Op kCopy = Op::kPhi;

  using Outcomes = std::array<uint64_t, 2>;

  struct RegisterInfo {
    Type type = Type::kVoid;
    // kConstant or kParam, with its payload, for a value that is known everywhere.
    std::optional<Op> leaf;
    uint64_t payload = 0;
    bool is_variable = false;
    int line = 0;
  };

  struct Instruction {
    Op op;
    Register result;
    std::vector<Register> inputs;
    uint64_t payload;
    int line;
  };

  struct BasicBlock {
    bool is_finished() const { return !code.empty() && Has(code.back().op, kTerminator); }

    std::vector<Instruction> code;
    std::vector<uint32_t> successors;
    std::optional<Outcomes> outcomes;  // Of its If, false first.
    bool is_bound = false;
    int line = 0;  // Where the language last dealt with it.
  };

  Register NewRegister(RegisterInfo info);
  Register Constant(Type type, Value value) {
    return NewRegister({type, Op::kConstant, value.bits});
  }
  Register Integer(Type type, int64_t value) {
    return Constant(type, Value::Stored(KindOf(type), static_cast<uint64_t>(value)));
  }
  Type TypeOf(Register id) const { return registers[id].type; }

  // These add to the current block.
  Register Emit(Op op, Type type, std::vector<Register> inputs, uint64_t payload = 0);
  Register Apply(Op op, Register x, Register y) { return Emit(op, TypeOf(x), {x, y}); }
  Register Compare(Op op, Register x, Register y) { return Emit(op, Type::kBool, {x, y}); }
  Register Select(Register condition, Register x, Register y) {
    return Emit(Op::kSelect, TypeOf(x), {condition, x, y});
  }
  void Copy(Register to, Register from);
  void Check(Register condition, ErrorCode error);

  uint32_t NewBlock();
  void Bind(uint32_t block);
  // Each goes on in a new block that nothing leads to.
  void Close(Op terminator, std::vector<Register> inputs, std::vector<uint32_t> successors);
  void Goto(uint32_t target) { Close(Op::kGoto, {}, {target}); }

  std::vector<RegisterInfo> registers = {{}};
  std::vector<BasicBlock> blocks = {{.is_bound = true}};  // Nothing leads back to the first.
  uint32_t current = 0;
  int line = 0;
};

// The error of a Check that Draft::Check made.
inline std::optional<ErrorCode> TaggedError(TrapInfo trap) {
  return trap.tag == 0 ? std::nullopt : std::optional(static_cast<ErrorCode>(trap.tag));
}

}  // namespace sunda::library

#endif  // SUNDA_SUNDA_IMPL_DRAFT_H_
