#include "backends/amd64/emitter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "abi/launch.h"
#include "backends/amd64/assembler.h"
#include "backends/amd64/encoder.h"
#include "backends/amd64/frame.h"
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
  explicit X86Registers(const lir::Function& function) : function_(function) {}

  std::array<Bank, kMaxBanks> banks() const override {
    return {{{std::size(kAllocatable), 8}, {kSpareVector.reg.number, kVectorBytes}}};
  }
  int BankOf(const lir::Register& reg) const override { return reg.type == kVector ? 1 : 0; }

  bool CanReadSlot(const Instruction& instruction, int input) const override {
    if (!IsMachineOp(instruction.opcode)) return false;
    const MachineOp op = MachineOp::Of(instruction.opcode);
    const int last = LastInput(instruction);
    const bool can_be_last =
        input == last || (op.has(kCommutes) && !function_.is_constant(instruction.in[last]));
    return op.has_form(kRegisterForm) && op.has_form(kMemoryForm) && can_be_last;
  }

 private:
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
        out_(function_.blocks.size(),
             8 * function_.code.size() + kVectorBytes * machine.pool.size() + kOutOfLineBytes),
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
    return {out_.Finish(machine_.pool), instruction_bytes, MapSafepoints()};
  }

 private:
  static constexpr size_t kOutOfLineBytes = 1024;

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
    if (info.is_constant) {
      return info.type == kVector ? Assembler::Pooled(info.value.i64())
                                  : Operand::Constant(info.value.i64());
    }
    const lir::Location location = allocation_.locations[reg];
    if (location.where == lir::Location::kSlot) return Slot(location.index);
    return info.type == kVector ? Operand::Vector(location.index)
                                : Operand::General(kAllocatable[location.index]);
  }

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
    for (int64_t depth = kPage; depth < frame_bytes + kVectorBytes; depth += kPage) {
      out_.Emit({X86::kLoad}, {kA, Operand::Memory(kStack, -depth)});
    }
    Move(kA, kStack);
    out_.Emit({X86::kSub, true}, {kStack, kStack, Operand::Constant(frame_bytes)});
    out_.Emit({X86::kAnd, true}, {kStack, kStack, Operand::Constant(-kVectorBytes)});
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
    out_.Emit({X86::kSub, true},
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
    EmitPollRoutine(out_);
  }

  void EmitCallEachLane(const Operand& lane_bits, const Operand& routine) {
    const SlowCall slow = {out_.NewLabel(), out_.NewLabel(), lane_bits, routine};
    out_.Emit({X86::kTest}, {lane_bits, lane_bits});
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
    EmitCallsForLanes(out_);
  }

  std::vector<std::vector<uint32_t>> MapSafepoints() const {
    std::vector<std::vector<uint32_t>> safepoints;
    safepoints.reserve(allocation_.live_addresses.size());
    for (const std::vector<Reg>& live : allocation_.live_addresses) {
      std::vector<uint32_t>& offsets = safepoints.emplace_back();
      for (const Reg reg : live) {
        const uint32_t first = OffsetAtPoll(Of(reg));
        const uint32_t bytes = function_.type(reg) == kVector ? kVectorBytes : 8;
        for (uint32_t at = 0; at < bytes; at += 8) offsets.push_back(first + at);
      }
    }
    return safepoints;
  }

  // Leaves the flags alone, since a move may come between a comparison and its use.
  void Move(const Operand& to, const Operand& from) {
    if (to == from) return;
    const bool is_vector =
        (to.sort == Operand::kRegister ? to : from).reg.bank == PhysicalRegister::kVectorBank;
    if (to.sort == Operand::kMemory) {
      out_.Emit({is_vector ? X86::kVStore : X86::kStore, true}, {to, from});
    } else {
      const bool is_short = from.sort == Operand::kConstant && std::in_range<uint32_t>(from.value);
      out_.Emit({is_vector ? X86::kVMov : X86::kMov, !is_short}, {to, from});
    }
  }

  const Instruction& EmitUpToTerminator(lir::BlockId block) {
    const std::span<const Instruction> code = function_.instructions(function_.blocks[block]);
    for (const Instruction& instruction : code.first(code.size() - 1)) EmitInstruction(instruction);
    return code.back();
  }

  void EmitInstruction(const Instruction& instruction) {
    Mark(instruction.position);
    switch (instruction.opcode) {
      case Opcode::kMove: Move(Of(instruction.result), Of(instruction.in[0])); return;
      case Opcode::kSpill: Move(Slot(instruction.immediate), Of(instruction.in[0])); return;
      case Opcode::kReload: Move(Of(instruction.result), Slot(instruction.immediate)); return;
      default: break;
    }
    const MachineOp op = MachineOp::Of(instruction.opcode);
    if (op.has(kSpecial)) {
      EmitSpecial(op, instruction);
    } else if (op.has(kStores)) {
      EmitStore(op, MemoryOf(instruction), Of(instruction.in[2]));
    } else if (op.row == X86::kVLoadMasked) {
      out_.Emit(op, {Of(instruction.result), Of(instruction.in[3]), MemoryOf(instruction)});
    } else if (op.has(kLoads)) {
      out_.Emit(op, {Of(instruction.result), MemoryOf(instruction)});
    } else {
      EmitArithmetic(op, instruction);
    }
  }

  void EmitStore(MachineOp op, const Operand& memory, const Operand& value) {
    out_.Emit(op, {memory, op.row == X86::kStore8 ? value.low_byte() : value});
  }

  void EmitArithmetic(MachineOp op, const Instruction& instruction) {
    std::array<Operand, 5> operands;
    size_t count = 0;
    if (instruction.result != kNoReg) operands[count++] = Of(instruction.result);
    if (op.has(kMerges) && !op.is_vector) operands[count++] = kSpareVector;
    for (int i = 0; i <= LastInput(instruction); ++i) operands[count++] = Of(instruction.in[i]);
    if (op.has(kImmediate)) operands[count++] = Operand::Literal(instruction.immediate);

    const Operand result = operands[0];
    if (op.has(kCommutes) && operands[1].sort == Operand::kMemory) {
      std::swap(operands[1], operands[2]);
    }
    if (op.row == X86::kAdd && !op.is_64_bit && operands[1] != result && operands[2] != result &&
        operands[1].sort == Operand::kRegister && operands[2].sort != Operand::kMemory) {
      out_.Emit({X86::kAddInto},
                {result, operands[2].sort == Operand::kConstant
                             ? Operand::Memory(operands[1], operands[2].value)
                             : Operand::Memory(operands[1], 0, operands[2].reg, 1)});
      return;
    }
    if (op.has(kTied) && operands[1] != result) {
      if (op.has(kCommutes) && operands[2] == result) {
        std::swap(operands[1], operands[2]);
      } else if (count > 2 && operands[2] == result) {
        operands[0] = kA;
      }
      Move(operands[0], operands[1]);
      operands[1] = operands[0];
    }
    out_.Emit(op, std::span(operands).first(count));
    Move(result, operands[0]);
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
        if (op.row == X86::kDivide) out_.Emit({op.is_64_bit ? X86::kWidenRax : X86::kWidenEax}, {});
        out_.Emit(op, {in(1)});
        Move(result, op.row == X86::kDivide && instruction.immediate == 0 ? kA : kD);
        break;
      case X86::kFma:
        if (result == in(2)) {
          out_.Emit({X86::kFmaInto, op.is_64_bit, op.is_vector}, {result, result, in(0), in(1)});
        } else {
          const int other = result == in(1) ? 0 : 1;
          Move(result, in(1 - other));
          out_.Emit(op, {result, result, in(other), in(2)});
        }
        break;
      case X86::kVBlend: out_.Emit(op, {result, in(1), in(2), in(0)}); break;
      case X86::kVLoadUpperHalf:
        out_.Emit(op, {result, in(3), MemoryOf(instruction), Operand::Literal(1)});
        break;
      case X86::kVGather:
        // A gather uses its mask up, and would wait for the old value of its result.
        instruction.in[3] == kNoReg ? SetAllBits(kSpareVector) : Move(kSpareVector, in(3));
        out_.Emit({X86::kVXor}, {result, result, result});
        out_.Emit(op, {result, kSpareVector, result, MemoryOf(instruction), kSpareVector});
        break;
      case X86::kVStoreMasked: EmitMaskedStore(op, MemoryOf(instruction), in(2), in(3)); break;
      case X86::kLoadEachLane:
      case X86::kStoreEachLane:
      case X86::kAddEachLane: EmitLaneAccesses(op.row, instruction); break;
      case X86::kCallEachLane: EmitCallEachLane(in(0), in(1)); break;
      case X86::kSumLanes:
        Move(kD, Operand::Constant(0));
        EmitLaneLoop(in(0), [&] {
          out_.Emit({X86::kAdd, op.is_64_bit}, {kD, kD, ValueOfLane(op.is_64_bit)});
          out_.Emit({X86::kStore, op.is_64_bit}, {ValueOfLane(op.is_64_bit), kD});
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

  void SetAllBits(const Operand& vector) { out_.Emit({X86::kVEqual}, {vector, vector, vector}); }

  // On AMD's processors a masked store takes six times as long as a test and a plain one.
  void EmitMaskedStore(MachineOp op, const Operand& memory, const Operand& value,
                       const Operand& mask) {
    const uint32_t all_lanes = out_.NewLabel();
    const uint32_t done = out_.NewLabel();
    SetAllBits(kSpareVector);
    out_.Emit({X86::kVTest}, {mask, kSpareVector});
    out_.JumpIf(kBelow, all_lanes);
    out_.Emit(op, {memory, mask, value});
    out_.Jump(done);
    out_.Bind(all_lanes);
    out_.Emit({X86::kVStore}, {memory, value});
    out_.Bind(done);
  }

  // Lowest lane first. There is at least one. `emit_body` finds its number in kA.
  template <typename EmitBody>
  void EmitLaneLoop(const Operand& lane_bits, EmitBody emit_body) {
    const uint32_t next_lane = out_.NewLabel();
    const Operand saved = Operand::Memory(kStack, Frame::kSavedCountdown);
    Move(saved, kCountdown);
    Move(kC, lane_bits);
    out_.Bind(next_lane);
    out_.Emit({X86::kTrailingZeros}, {kA, kC});
    emit_body();
    out_.Emit({X86::kClearLowestBit}, {kC, kC});
    out_.JumpIf(kNotEqual, next_lane);
    Move(kCountdown, saved);
  }

  static Operand OfLane(int32_t array, int entry_size) {
    return Operand::Memory(kStack, array, kA.reg, entry_size);
  }
  static Operand ValueOfLane(bool wide) { return OfLane(ScratchArea::kValues, wide ? 8 : 4); }

  // Uses kD.
  Operand EmitElementOfLane(const Instruction& access) {
    const int size = SizeOf(access.kind);
    out_.Emit({X86::kSignExtend}, {kD, OfLane(ScratchArea::kIndices, 4)});
    if (access.in[0] != kNoReg) {
      return Operand::Memory(Of(access.in[0]), access.immediate, kD.reg, size);
    }
    out_.Emit({X86::kShlBy, true},
              {kD, kD, Operand::Literal(std::countr_zero(static_cast<unsigned>(size)))});
    out_.Emit({X86::kAdd, true}, {kD, kD, OfLane(ScratchArea::kBases, 8)});
    return Operand::Memory(kD, access.immediate);
  }

  void EmitLaneAccesses(X86 row, const Instruction& access) {
    const bool wide = SizeOf(access.kind) == 8;
    EmitLaneLoop(Of(access.in[1]), [&] {
      const Operand element = EmitElementOfLane(access);
      if (row == X86::kLoadEachLane) {
        out_.Emit(IntegerLoad(access.kind), {kD, element});
      } else {
        out_.Emit({X86::kLoad, wide}, {kA, ValueOfLane(wide)});
        if (row == X86::kStoreEachLane) {
          EmitStore(IntegerStore(access.kind), element, kA);
          return;
        }
        out_.Emit({X86::kFetchAdd, wide}, {kA, kA, element});
        Move(kD, kA);
        out_.Emit({X86::kTrailingZeros}, {kA, kC});
      }
      out_.Emit({X86::kStore, wide}, {ValueOfLane(wide), kD});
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

std::optional<Code> AllocateAndEmit(MachineFunction& machine, lir::CodeMarks* marks) {
  const std::vector<Instruction>& code = machine.function.code;
  std::vector<uint32_t> polls;
  for (uint32_t i = 0; polls.size() < machine.poll_costs.size(); ++i) {
    if (code[i].opcode == MachineOp{X86::kPoll}.opcode()) polls.push_back(i);
  }
  const lir::Allocation allocation =
      lir::AllocateRegisters(machine.function, X86Registers(machine.function), polls);
  if (allocation.spill_bytes > kMaxSpillBytes) return std::nullopt;
  return Emitter(machine, allocation, marks).Run();
}

}  // namespace sunda::amd64
