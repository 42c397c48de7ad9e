#include "backends/amd64/emit/emitter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "abi/launch.h"
#include "backends/amd64/emit/assembler.h"
#include "backends/amd64/emit/encoder.h"
#include "backends/amd64/emit/frame.h"
#include "base/check.h"
#include "lir/allocate/linear_scan.h"
#include "lir/emit/block_layout.h"

namespace sunda::amd64 {
namespace {

using lir::Instruction;
using lir::Opcode;

// These four are never allocated: division needs two of them, and the special ops work in them.
// kC is also kCountdown, so an op that uses it puts that back.
constexpr Operand kA = Operand::General(kRax);
constexpr Operand kC = Operand::General(kRcx);
constexpr Operand kD = Operand::General(kRdx);
constexpr Operand kSpareVector = Operand::Vector(15);

// Those that need not be saved come first.
constexpr GeneralRegister kAllocatable[] = {kRdi, kRsi, kR8,  kR9,  kR10, kR11,
                                            kRbx, kRbp, kR12, kR13, kR14, kR15};
constexpr int kFirstCalleeSaved = 6;

int LastInput(const Instruction& instruction) {
  return static_cast<int>(std::ranges::find(instruction.in, kNoReg) - instruction.in) - 1;
}

class X86Registers final : public lir::RegisterFile {
 public:
  explicit X86Registers(const MachineFunction& machine)
      : set_(machine.set), function_(machine.function) {}

  std::array<Bank, kMaxBanks> banks() const override {
    return {{{std::size(kAllocatable), 8},
             {set_.vector_registers - 1, set_.vector_bytes},
             {set_.mask_registers, 8}}};
  }
  int BankOf(const lir::Register& reg) const override {
    return static_cast<int>(amd64::BankOf(reg));
  }

  bool CanReadSlot(const Instruction& instruction, int input) const override {
    if (!IsMachineOp(instruction.opcode) || instruction.kind != Kind::kVoid) return false;
    const MachineOp op = MachineOp::Of(instruction.opcode);
    const int last = LastInput(instruction);
    const bool can_be_last =
        input == last || (op.commutes() && !function_.is_constant(instruction.in[last]));
    return op.has(kMemoryForm) && can_be_last;
  }

 private:
  const InstructionSet& set_;
  const lir::Function& function_;
};

class Emitter {
 public:
  Emitter(MachineFunction& machine, const lir::Allocation& allocation, lir::CodeMarks* marks)
      : machine_(machine),
        function_(machine.function),
        allocation_(allocation),
        marks_(marks),
        saved_stack_(Slot(allocation.spill_bytes)),
        out_(machine.set, function_.blocks.size(),
             8 * function_.code.size() + kMaxVectorBytes * machine.pool.size() + kOutOfLineBytes),
        epilogue_(out_.NewLabel()) {}

  Code Run() {
    function_.EraseIf([&](uint32_t i) {
      const Instruction& instruction = function_.code[i];
      return instruction.opcode == Opcode::kUndefined ||
             (instruction.opcode == Opcode::kMove &&
              Of(instruction.result) == Of(instruction.in[0]));
    });
    Mark(kNoPosition);
    EmitPrologue();
    for (const lir::PlacedBlock& placed : lir::LayOutBlocks(function_)) {
      out_.Bind(placed.id);
      if (placed.repeated != lir::kNoBlock) EmitUpToTerminator(placed.id);
      const Instruction& terminator = EmitUpToTerminator(placed.last());
      Mark(terminator.position);
      const auto condition = static_cast<Condition>(terminator.immediate);
      if (placed.branch != lir::kNoBlock) {
        out_.JumpIf(placed.branch_if ? condition : Negate(condition), placed.branch);
      }
      if (placed.jump != lir::kNoBlock) out_.Jump(placed.jump);
      if (terminator.opcode == Opcode::kReturn) EmitReturn();
    }
    Mark(kNoPosition);
    EmitSlowPolls();
    EmitSlowCalls();
    const size_t instruction_bytes = out_.size();
    return {out_.Finish(machine_.pool, machine_.set.vector_bytes), instruction_bytes,
            MapSafepoints()};
  }

 private:
  static constexpr size_t kOutOfLineBytes = 2048;

  // Of a Poll whose countdown has run out.
  struct SlowPoll {
    uint32_t label;
    uint32_t resume;
    int32_t site;
  };

  // Of a CallEachLane that has some lanes.
  struct SlowCall {
    uint32_t label;
    uint32_t resume;
    Operand lane_bits;
    Operand routine;
  };

  static Operand Slot(int64_t offset) { return Operand::Memory(kStack, Frame::kSpills + offset); }
  bool polls() const { return !machine_.poll_costs.empty(); }

  Operand Of(Reg reg) const {
    const lir::Register& info = function_.registers[reg];
    const Bank bank = BankOf(info);
    if (info.is_constant) {
      return bank == Bank::kGeneral ? Operand::Constant(info.value.i64())
                                    : Assembler::Pooled(info.value.i64());
    }
    const auto [where, index] = allocation_.locations[reg];
    if (where == lir::Location::kSlot) return Slot(index);
    if (bank == Bank::kGeneral) return Operand::General(kAllocatable[index]);
    if (bank == Bank::kMask) return Operand::Mask(index + 1);
    return Operand::Vector(index < kSpareVector.reg.number ? index : index + 1);
  }

  // Of a vector register; 1 for any other.
  int BytesOf(Reg reg) const { return function_.registers[reg].lanes; }

  Operand MemoryOf(const Instruction& access) const {
    const PhysicalRegister index =
        access.in[1] == kNoReg ? PhysicalRegister{} : Of(access.in[1]).reg;
    return Operand::Memory(access.in[0] == kNoReg ? kStack : Of(access.in[0]), access.immediate,
                           index, access.in[1] == kNoReg ? 1 : SizeOf(access.kind));
  }

  void Mark(PositionId position) {
    if (marks_ != nullptr) marks_->push_back({out_.size(), position});
  }

  void EmitPrologue() {
    for (int i = kFirstCalleeSaved; i < allocation_.registers_used[0]; ++i) {
      out_.Emit({X86::kPush}, {Operand::General(kAllocatable[i])});
    }
    const int64_t frame_bytes = saved_stack_.value + 8;
    // A page at a time, so as not to step over the guard page.
    constexpr int64_t kPage = 4096;
    for (int64_t depth = kPage; depth < frame_bytes + kMaxVectorBytes; depth += kPage) {
      out_.Emit({X86::kMov}, {kA, Operand::Memory(kStack, -depth)});
    }
    Move(kA, kStack);
    out_.Emit({X86::kSub, 8}, {kStack, kStack, Operand::Constant(frame_bytes)});
    out_.Emit({X86::kAnd, 8}, {kStack, kStack, Operand::Constant(-kMaxVectorBytes)});
    Move(saved_stack_, kA);
    if (!polls()) return;
    const Operand poller = Operand::General(kRsi);
    Move(Operand::Memory(kStack, Frame::kPoller), poller);
    Move(kCountdown, Operand::Memory(poller, offsetof(Poller, countdown)));
  }

  // All returns share the first one's code.
  void EmitReturn() {
    if (std::exchange(has_epilogue_, true)) {
      out_.Jump(epilogue_);
      return;
    }
    out_.Bind(epilogue_);
    if (polls()) {
      Move(kA, Operand::Memory(kStack, Frame::kPoller));
      Move(Operand::Memory(kA, offsetof(Poller, countdown)), kCountdown);
    }
    Move(kStack, saved_stack_);
    for (int i = allocation_.registers_used[0]; i-- > kFirstCalleeSaved;) {
      out_.Emit({X86::kPop}, {Operand::General(kAllocatable[i])});
    }
    out_.Emit({X86::kZeroUpper}, {});
    out_.Emit({X86::kRet}, {});
  }

  // A subtraction and a branch, which processors fuse.
  void EmitPoll(int32_t site) {
    const SlowPoll slow = {out_.NewLabel(), out_.NewLabel(), site};
    out_.Emit({X86::kSub, 8},
              {kCountdown, kCountdown, Operand::Constant(machine_.poll_costs[site])});
    out_.JumpIf(kLess, slow.label);
    out_.Bind(slow.resume);
    slow_polls_.push_back(slow);
  }

  void EmitSlowPolls() {
    if (slow_polls_.empty()) return;
    const uint32_t routine = out_.NewLabel();
    for (const SlowPoll& slow : slow_polls_) {
      out_.Bind(slow.label);
      Move(kD, Operand::Constant(slow.site));
      out_.Call(routine);
      out_.JumpIf(kGreaterOrEqual, slow.resume);
      EmitReturn();
    }
    out_.Bind(routine);
    EmitPollRoutine(machine_.set, out_);
  }

  void EmitCallEachLane(const Operand& lane_bits, const Operand& routine) {
    const SlowCall slow = {out_.NewLabel(), out_.NewLabel(), lane_bits, routine};
    out_.Emit({X86::kTest, 8}, {lane_bits, lane_bits});
    out_.JumpIf(kNotEqual, slow.label);
    out_.Bind(slow.resume);
    slow_calls_.push_back(slow);
  }

  void EmitSlowCalls() {
    if (slow_calls_.empty()) return;
    const uint32_t calls = out_.NewLabel();
    for (const SlowCall& slow : slow_calls_) {
      out_.Bind(slow.label);
      Move(kA, slow.lane_bits);
      Move(kD, slow.routine);
      out_.Call(calls);
      out_.Jump(slow.resume);
    }
    out_.Bind(calls);
    EmitCallsForLanes(machine_.set, out_);
  }

  std::vector<std::vector<uint32_t>> MapSafepoints() const {
    std::vector<std::vector<uint32_t>> safepoints;
    safepoints.reserve(allocation_.live_addresses.size());
    for (const std::vector<Reg>& live : allocation_.live_addresses) {
      std::vector<uint32_t>& offsets = safepoints.emplace_back();
      for (const Reg reg : live) {
        const uint32_t first = OffsetAtPoll(Of(reg));
        for (int at = 0; at < BytesOf(reg); at += 8) offsets.push_back(first + at);
      }
    }
    return safepoints;
  }

  // Leaves the flags alone, since a move may come between a comparison and its use.
  void Move(const Operand& to, const Operand& from, int vector_bytes = 0) {
    if (to == from) return;
    const bool stores = to.sort == Operand::kMemory;
    const PhysicalRegister::Bank bank = (stores ? from : to).reg.bank;
    if (bank == PhysicalRegister::kVectorBank) {
      out_.Emit({stores ? X86::kVStore : X86::kVMov, 4, std::max(vector_bytes, kBlockBytes)},
                {to, from});
    } else if (bank == PhysicalRegister::kMaskBank) {
      const bool loads = from.sort == Operand::kMemory;
      out_.Emit({stores ? X86::kKStore : loads ? X86::kKLoad : X86::kKMov, 8}, {to, from});
    } else {
      const bool is_short = from.sort == Operand::kConstant && std::in_range<uint32_t>(from.value);
      out_.Emit({stores ? X86::kStore : X86::kMov, is_short ? 4 : 8}, {to, from});
    }
  }

  // Writing the lowest block clears the others.
  void Clear(const Operand& vector) {
    out_.Emit({X86::kVXor, 4, kBlockBytes}, {vector, vector, vector});
  }

  const Instruction& EmitUpToTerminator(lir::BlockId block) {
    const std::span<const Instruction> code = function_.instructions(function_.blocks[block]);
    for (const Instruction& instruction : code.first(code.size() - 1)) EmitInstruction(instruction);
    return code.back();
  }

  void EmitInstruction(const Instruction& instruction) {
    Mark(instruction.position);
    const Reg result = instruction.result;
    const Reg from = instruction.in[0];
    switch (instruction.opcode) {
      case Opcode::kMove:
        machine_.IsZeroVector(from) ? Clear(Of(result))
                                    : Move(Of(result), Of(from), BytesOf(result));
        return;
      case Opcode::kSpill: Move(Slot(instruction.immediate), Of(from), BytesOf(from)); return;
      case Opcode::kReload: Move(Of(result), Slot(instruction.immediate), BytesOf(result)); return;
      default: break;
    }
    const MachineOp op = MachineOp::Of(instruction.opcode);
    if (op.has(kSpecial)) {
      EmitSpecial(op, instruction);
    } else if (op.has(kStores)) {
      EmitStore(op, MemoryOf(instruction), Of(instruction.in[2]));
    } else if (instruction.kind != Kind::kVoid) {
      EmitLoad(op, instruction);
    } else {
      EmitArithmetic(op, instruction);
    }
  }

  void EmitStore(MachineOp op, const Operand& memory, const Operand& value) {
    out_.Emit(op, {memory, op.element == 1 && op.length == 0 ? value.low_byte() : value});
  }

  void EmitLoad(MachineOp op, const Instruction& load) {
    std::array<Operand, 5> operands{Of(load.result)};
    size_t count = 1;
    for (const Reg input : {load.mask(), load.in[2]}) {
      if (input != kNoReg) operands[count++] = Of(input);
    }
    operands[count++] = MemoryOf(load);
    if (op.has(kEndsInOne)) operands[count++] = Operand::Literal(1);
    out_.Emit(op, std::span(operands).first(count));
  }

  void EmitArithmetic(MachineOp op, const Instruction& instruction) {
    std::array<Operand, 6> operands;
    size_t count = 0;
    if (instruction.result != kNoReg) operands[count++] = Of(instruction.result);
    if (op.has(kKeepsUpper) && op.length == 0) operands[count++] = kSpareVector;
    for (int i = 0; i <= LastInput(instruction); ++i) operands[count++] = Of(instruction.in[i]);
    if (op.has(kImmediate)) operands[count++] = Operand::Literal(instruction.immediate);
    if (op.has(kEndsInOne)) operands[count++] = Operand::Literal(1);

    const Operand result = operands[0];
    if (op.commutes() && operands[1].sort == Operand::kMemory) {
      std::swap(operands[1], operands[2]);
    }
    if (op.row == X86::kAdd && op.element == 4 && operands[1] != result && operands[2] != result &&
        operands[1].sort == Operand::kRegister && operands[2].sort != Operand::kMemory) {
      out_.Emit({X86::kAddInto},
                {result, operands[2].sort == Operand::kConstant
                             ? Operand::Memory(operands[1], operands[2].value)
                             : Operand::Memory(operands[1], 0, operands[2].reg, 1)});
      return;
    }
    if (op.is_tied() && operands[1] != result) {
      if (op.commutes() && operands[2] == result) {
        std::swap(operands[1], operands[2]);
      } else if (std::count(operands.data() + 2, operands.data() + count, result) > 0) {
        operands[0] = op.length > 0 ? kSpareVector : kA;
      }
      Move(operands[0], operands[1], op.length);
      operands[1] = operands[0];
    }
    out_.Emit(op, std::span(operands).first(count));
    Move(result, operands[0], op.length);
  }

  void EmitSpecial(MachineOp op, const Instruction& instruction) {
    const auto in = [&](int i) { return Of(instruction.in[i]); };
    const Operand result = instruction.result == kNoReg ? kA : Of(instruction.result);
    switch (op.row) {
      case X86::kArgument: Move(result, Operand::General(kRdi)); break;
      case X86::kSetIf:
        out_.Emit(op, {kA.low_byte(), Operand::Literal(instruction.immediate)});
        out_.Emit({X86::kByteToInt}, {result, kA.low_byte()});
        break;
      case X86::kDivide:
      case X86::kMulHigh:
        Move(kA, in(0));
        if (op.row == X86::kDivide)
          out_.Emit({op.element == 8 ? X86::kWidenRax : X86::kWidenEax}, {});
        out_.Emit(op, {in(1)});
        Move(result, op.row == X86::kDivide && instruction.immediate == 0 ? kA : kD);
        break;
      case X86::kFma:
        if (result == in(2)) {
          out_.Emit({X86::kFmaInto, op.element, op.length}, {result, result, in(0), in(1)});
        } else {
          const int other = result == in(1) ? 0 : 1;
          Move(result, in(1 - other), op.length);
          out_.Emit(op, {result, result, in(other), in(2)});
        }
        break;
      case X86::kVBlend:
      case X86::kVBlendBytes: out_.Emit(op, {result, in(1), in(2), in(0)}); break;
      case X86::kVGather: EmitGather(op, instruction); break;
      case X86::kVScatter: out_.Emit(op, {in(3), MemoryOf(instruction), in(3), in(2)}); break;
      case X86::kVStoreMasked: EmitMaskedStore(op, MemoryOf(instruction), in(2), in(3)); break;
      case X86::kLoadEachLane:
      case X86::kStoreEachLane:
      case X86::kAddEachLane: EmitLaneAccesses(op.row, instruction); break;
      case X86::kCallEachLane: EmitCallEachLane(in(0), in(1)); break;
      case X86::kSumLanes:
        Move(kD, Operand::Constant(0));
        EmitLaneLoop(in(0), [&] {
          out_.Emit({X86::kAdd, op.element}, {kD, kD, ValueOfLane(op.element)});
          out_.Emit({X86::kStore, op.element}, {ValueOfLane(op.element), kD});
        });
        Move(result, kD);
        break;
      case X86::kFetchAdd:
      case X86::kExchange:
        Move(kA, in(2));
        out_.Emit(op, {kA, kA, MemoryOf(instruction)});
        Move(result, kA);
        break;
      case X86::kCompareExchange:
        Move(kA, in(3));
        out_.Emit(op, {MemoryOf(instruction), in(2)});
        Move(result, kA);
        break;
      case X86::kFence: out_.Emit(op, {}); break;
      case X86::kPoll: EmitPoll(instruction.immediate); break;
      default: SUNDA_UNREACHABLE();
    }
  }

  void EmitGather(MachineOp op, const Instruction& gather) {
    const Operand result = Of(gather.result);
    const Operand mask = Of(gather.mask());
    Clear(result);  // Or it would wait for the old value.
    if (mask.reg.bank == PhysicalRegister::kMaskBank) {
      out_.Emit(op, {result, mask, result, mask, MemoryOf(gather)});
    } else {
      out_.Emit(op, {result, mask, result, MemoryOf(gather), mask});
    }
  }

  // On AMD's processors AVX2's masked store takes six times as long as a test and a plain one.
  void EmitMaskedStore(MachineOp op, const Operand& memory, const Operand& value,
                       const Operand& mask) {
    if (machine_.set.has_masks()) {
      out_.Emit(op, {memory, mask, value});
      return;
    }
    const uint32_t all_lanes = out_.NewLabel();
    const uint32_t done = out_.NewLabel();
    out_.Emit({X86::kVEqual, 4, op.length}, {kSpareVector, kSpareVector, kSpareVector});
    out_.Emit({X86::kVTest, 4, op.length}, {mask, kSpareVector});
    out_.JumpIf(kBelow, all_lanes);
    out_.Emit(op, {memory, mask, value});
    out_.Jump(done);
    out_.Bind(all_lanes);
    Move(memory, value, op.length);
    out_.Bind(done);
  }

  // Lowest lane first. `emit_body` finds its number in kA.
  template <typename EmitBody>
  void EmitLaneLoop(const Operand& lane_bits, EmitBody emit_body) {
    const uint32_t next_lane = out_.NewLabel();
    const Operand saved = Operand::Memory(kStack, Frame::kSavedCountdown);
    Move(saved, kCountdown);
    const uint32_t done = out_.NewLabel();
    Move(kC, lane_bits);
    out_.Emit({X86::kTest, 8}, {kC, kC});
    out_.JumpIf(kEqual, done);
    out_.Bind(next_lane);
    out_.Emit({X86::kTrailingZeros, 8}, {kA, kC});
    emit_body();
    out_.Emit({X86::kClearLowestBit, 8}, {kC, kC});
    out_.JumpIf(kNotEqual, next_lane);
    out_.Bind(done);
    Move(kCountdown, saved);
  }

  static Operand OfLane(int32_t array, int entry_size) {
    return Operand::Memory(kStack, array, kA.reg, entry_size);
  }
  static Operand ValueOfLane(int bytes) { return OfLane(LaneBuffer::kValues, bytes); }

  // Uses kD.
  Operand EmitElementOfLane(const Instruction& access) {
    const int size = SizeOf(access.kind);
    out_.Emit({X86::kSignExtend}, {kD, OfLane(LaneBuffer::kIndices, 4)});
    if (access.in[0] != kNoReg) {
      return Operand::Memory(Of(access.in[0]), access.immediate, kD.reg, size);
    }
    out_.Emit({X86::kShlBy, 8},
              {kD, kD, Operand::Literal(std::countr_zero(static_cast<unsigned>(size)))});
    out_.Emit({X86::kAdd, 8}, {kD, kD, OfLane(LaneBuffer::kBases, 8)});
    return Operand::Memory(kD, access.immediate);
  }

  void EmitLaneAccesses(X86 row, const Instruction& access) {
    const int word = std::max(SizeOf(access.kind), 4);
    EmitLaneLoop(Of(access.in[1]), [&] {
      const Operand element = EmitElementOfLane(access);
      if (row == X86::kLoadEachLane) {
        out_.Emit(IntegerLoad(access.kind), {kD, element});
      } else {
        out_.Emit({X86::kMov, word}, {kA, ValueOfLane(word)});
        if (row == X86::kStoreEachLane) {
          EmitStore(IntegerStore(access.kind), element, kA);
          return;
        }
        out_.Emit({X86::kFetchAdd, word}, {kA, kA, element});
        Move(kD, kA);
        out_.Emit({X86::kTrailingZeros, 8}, {kA, kC});
      }
      out_.Emit({X86::kStore, word}, {ValueOfLane(word), kD});
    });
  }

  const MachineFunction& machine_;
  lir::Function& function_;
  const lir::Allocation& allocation_;
  lir::CodeMarks* const marks_;
  const Operand saved_stack_;
  Assembler out_;
  const uint32_t epilogue_;  // A label.
  bool has_epilogue_ = false;
  std::vector<SlowPoll> slow_polls_;
  std::vector<SlowCall> slow_calls_;
};

}  // namespace

lir::Allocation AllocateRegisters(MachineFunction& machine) {
  const std::vector<Instruction>& code = machine.function.code;
  std::vector<uint32_t> polls;
  for (uint32_t i = 0; polls.size() < machine.poll_costs.size(); ++i) {
    if (code[i].opcode == MachineOp{X86::kPoll}.opcode()) polls.push_back(i);
  }
  return lir::AllocateRegisters(machine.function, X86Registers(machine), polls);
}

Code Emit(MachineFunction& machine, const lir::Allocation& allocation, lir::CodeMarks* marks) {
  return Emitter(machine, allocation, marks).Run();
}

}  // namespace sunda::amd64
