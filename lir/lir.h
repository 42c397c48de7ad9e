// The linear IR that every target shares: blocks of instructions over virtual registers.
//
// It is not in SSA form: a Phi has become a register that is moved into on each incoming edge.
// Blocks keep the graph's order, so a loop is the blocks from its header to the last one that jumps
// back.
//
// Arithmetic means what it means in the graph, with these narrowings:
//  - An integer divisor is never 0 or -1.
//  - A shift count lies within the width.
//  - No Select chooses between conditions, and references are i32 offsets.
//  - Only the ops that the target declares native occur: see Capabilities.
//
// A register with several lanes has a value for each, and a condition of that sort is a mask. The
// inputs of arithmetic have as many lanes as its result. An access touches several elements if its
// value has several lanes. Its base and index may have one lane, the index with a stride, and its
// mask is absent if all lanes make it.

#ifndef SUNDA_LIR_LIR_H_
#define SUNDA_LIR_LIR_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "graph/ops.h"
#include "graph/origins.h"
#include "graph/types.h"

namespace sunda::lir {

enum class Opcode : uint16_t {
#define SUNDA_ENUMERATE(name, ...) k##name,
  SUNDA_ARITHMETIC_OPS(SUNDA_ENUMERATE)
#undef SUNDA_ENUMERATE

      kMove,   // result = in[0]
  kParameter,  // result = Function::parameters[immediate]
  kItemIndex,  // The thread's global id in dimension `immediate`.
  // Accesses of `kind` at in[0] + in[1] * size + immediate. The index is a signed i32, or absent.
  kLoad,
  kStore,  // Stores in[2].
  // Atomic on an i32 or i64, and ordered as their flags say. Each gives the old value, if it has a
  // result. Only the first runs in lanes, one lane after another.
  kAtomicAdd,        // Adds in[2].
  kExchange,         // Stores in[2].
  kCompareExchange,  // Stores in[2] if the expected value is there.
  kOrRoutine,        // As in the graph. A last input is the routine's address.
  kJump,             // To successor 0.
  kBranch,           // To successor 0 if in[0] holds, or else to successor 1.
  kReturn,

  // Made by register allocation. `immediate` is the slot's byte offset.
  kSpill,  // Stores in[0].
  kReload,

  // Only in code for several lanes.
  kUndefined,    // Gives the result some value, so that its life starts here.
  kBroadcast,    // Spreads in[0] over the lanes, by its stride.
  kAndNot,       // The lanes of the mask in[0] that are not in the mask in[1].
  kAnyLane,      // Whether the mask in[0] holds in some lane.
  kActiveLanes,  // An i64 with a bit for each lane of the mask in[0].
  kCountLanes,   // How many lanes the mask in[0] has.
  kRank,         // For each lane, how many lanes of the mask in[0] come before it.
  kStoreLanes,   // Stores all lanes of in[2] side by side, active or not.

  kFirstMachineOpcode,  // A back end may number its own from here.
};

constexpr Opcode OpcodeOf(Op arithmetic) { return static_cast<Opcode>(arithmetic); }

using Reg = uint32_t;
inline constexpr Reg kNoReg = UINT32_MAX;
using BlockId = uint32_t;
inline constexpr BlockId kNoBlock = UINT32_MAX;

struct Register {
  Type type;
  uint8_t lanes = 1;
  // A constant is never defined or allocated: an instruction takes it as an immediate, in any
  // input.
  bool is_constant = false;
  // Set by a back end that asks where it is live: see lir/allocate/linear_scan.h.
  bool is_address = false;
  int32_t stride = 0;  // Of one that stands for several lanes: lane n has its value + n * stride.
  Value value;
};

enum Flag : uint8_t {
  kReadOnly = 1 << 0,        // A load of memory that nothing in the launch writes.
  kEarlyClobber = 1 << 1,    // The result must not share a register with an input.
  kUpdatesInput = 1 << 2,    // The result is best given the register of in[0].
  kAcquireRelease = 1 << 3,  // Of an access: see Order. Without either, an atomic one is relaxed.
  kSequential = 1 << 4,
  kHasNarrowFactors = 1 << 5,  // A product of two i64s that both fit in an i32.
  kHasNaturalIndex = 1 << 6,   // Of an access: wherever it is made, its index is not negative.
};

struct Instruction {
  static constexpr int kMaxInputs = 4;

  // The last input has one name for each sort of instruction that takes it.
  // Of a load, a store or an AtomicAdd: the lanes that make it, or absent.
  Reg& mask() { return in[3]; }
  Reg mask() const { return in[3]; }
  Reg expected() const { return in[3]; }  // Of a CompareExchange.

  bool is_ordered() const { return (flags & (kAcquireRelease | kSequential)) != 0; }
  bool is_plain_access() const {
    return (opcode == Opcode::kLoad || opcode == Opcode::kStore) && !is_ordered();
  }

  Opcode opcode;
  Kind kind = Kind::kVoid;
  uint8_t flags = 0;
  Reg result = kNoReg;
  Reg in[kMaxInputs] = {kNoReg, kNoReg, kNoReg, kNoReg};
  int32_t immediate = 0;
  PositionId position = kNoPosition;
};
static_assert(sizeof(Instruction) == 32);

// Whether two accesses may change places, wherever they go.
inline bool Commute(const Instruction& a, const Instruction& b) {
  const bool both_load = a.opcode == Opcode::kLoad && b.opcode == Opcode::kLoad;
  return a.is_plain_access() && b.is_plain_access() &&
         (both_load || ((a.flags | b.flags) & kReadOnly) != 0);
}

struct Block {
  uint32_t begin = 0;  // Into Function::code. The last instruction is a Jump, Branch or Return.
  uint32_t end = 0;
  BlockId successors[2] = {kNoBlock, kNoBlock};
  uint32_t loop_depth = 0;
  bool is_cold = false;  // Such as the blocks that deoptimize.
};

struct Parameter {
  Type type;         // An address is an i64.
  uint32_t offset;   // In bytes, naturally aligned, with no other padding.
  std::string name;  // An identifier, unique in the function.
};

struct Function {
  std::string name;  // An identifier, whatever the method is called.
  const Origins* origins = nullptr;
  std::vector<Parameter> parameters;  // LaunchHeader's fields, then the kernel's own.
  std::vector<Register> registers;
  std::vector<Instruction> code;
  std::vector<Block> blocks;

  std::span<const Instruction> instructions(const Block& block) const {
    return {code.data() + block.begin, code.data() + block.end};
  }
  Type type(Reg reg) const { return registers[reg].type; }
  bool is_constant(Reg reg) const { return registers[reg].is_constant; }

  // Of an access in lanes: whether their elements lie side by side, and whether all make it too.
  bool is_consecutive(const Instruction& access) const {
    const auto [base, index, value, mask] = access.in;
    return registers[base].lanes == 1 && index != kNoReg && registers[index].stride == 1;
  }
  bool is_whole_vector(const Instruction& access) const {
    return access.mask() == kNoReg && is_consecutive(access);
  }

  // By register.
  std::vector<uint32_t> CountReads() const {
    std::vector<uint32_t> reads(registers.size());
    for (const Instruction& instruction : code) {
      for (const Reg input : instruction.in) {
        if (input != kNoReg) ++reads[input];
      }
    }
    return reads;
  }

  // `should_erase` gets the index of each instruction, in order, before that one is moved.
  template <typename Predicate>
  void EraseIf(Predicate should_erase) {
    uint32_t kept = 0;
    for (Block& block : blocks) {
      const uint32_t begin = kept;
      for (uint32_t i = block.begin; i < block.end; ++i) {
        if (!should_erase(i)) code[kept++] = code[i];
      }
      block.begin = begin;
      block.end = kept;
    }
    code.resize(kept);
  }

  Reg NewRegister(Type type, int lanes = 1) {
    registers.push_back({type, static_cast<uint8_t>(lanes)});
    return static_cast<Reg>(registers.size() - 1);
  }
  Reg NewConstant(Type type, Value value) {
    registers.push_back({.type = type, .is_constant = true, .value = value});
    return static_cast<Reg>(registers.size() - 1);
  }
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LIR_H_
