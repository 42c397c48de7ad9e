#include "backends/amd64/emit/frame.h"

#include <cstddef>
#include <iterator>
#include <mutex>

#include "abi/launch.h"

namespace sunda::amd64 {
namespace {

constexpr int kGeneralRegisters = 16;
constexpr int32_t kReturnAddressBytes = 8;
constexpr Operand kSavedBytes = Operand::Constant(SavedRegisters::kFrame - kReturnAddressBytes);

Operand SlotOf(const Operand& reg) { return Operand::Memory(kStack, OffsetAtPoll(reg)); }

// Encoding these routines for each kernel would be a large part of compiling a small one.
template <typename Write>
void EmitCached(const InstructionSet& set, Assembler& out, Write write) {
  struct Cached {
    std::once_flag written;
    std::string code;
  };
  static auto* const by_set = new Cached[std::size(kInstructionSets)];
  Cached& cached = by_set[&set - kInstructionSets];
  std::call_once(cached.written, [&] {
    Assembler once(set, 0, 0);
    write(once);
    cached.code = once.code();
  });
  out.Append(cached.code);
}

// Sets of general registers.
constexpr uint32_t kAll = 0xFFFF & ~(1 << kRsp);
constexpr uint32_t kUnallocated = 1 << kRax | 1 << kRdx;
constexpr uint32_t kLastThree = 1 << kR13 | 1 << kR14 | 1 << kR15;

// Calls `transfer` with each register that is saved, and the ops that store and load it.
template <typename Transfer>
void ForEachSaved(const InstructionSet& set, uint32_t generals, Transfer transfer) {
  for (int number = 0; number < kGeneralRegisters; ++number) {
    if ((generals >> number & 1) != 0) transfer(Operand::General(number), X86::kStore, X86::kMov);
  }
  for (int number = 0; number < set.vector_registers; ++number) {
    transfer(Operand::Vector(number), X86::kVStore, X86::kVMov);
  }
  for (int number = 1; number <= set.mask_registers; ++number) {
    transfer(Operand::Mask(number), X86::kKStore, X86::kKLoad);
  }
}

MachineOp Whole(const InstructionSet& set, X86 row, const Operand& reg) {
  return {row, 8, reg.reg.bank == PhysicalRegister::kVectorBank ? set.vector_bytes : 0};
}

// These enclose the body of a routine that the kernel reaches by Assembler::Call. The body finds
// the general registers unchanged, and may call C. The flags are not kept.
template <uint32_t kGenerals>
void EmitSaveRegisters(const InstructionSet& set, Assembler& out) {
  EmitCached(set, out, [&](Assembler& once) {
    once.Emit({X86::kSub, 8}, {kStack, kStack, kSavedBytes});
    ForEachSaved(set, kGenerals, [&](const Operand& reg, X86 store, X86 /*load*/) {
      once.Emit(Whole(set, store, reg), {SlotOf(reg), reg});
    });
    once.Emit({X86::kZeroUpper}, {});
  });
}

template <uint32_t kGenerals>
void EmitRestoreRegisters(const InstructionSet& set, Assembler& out) {
  EmitCached(set, out, [&](Assembler& once) {
    ForEachSaved(set, kGenerals, [&](const Operand& reg, X86 /*store*/, X86 load) {
      once.Emit(Whole(set, load, reg), {reg, SlotOf(reg)});
    });
    once.Emit({X86::kAdd, 8}, {kStack, kStack, kSavedBytes});
  });
}

}  // namespace

uint32_t OffsetAtPoll(const Operand& location) {
  if (location.sort == Operand::kMemory) {
    return static_cast<uint32_t>(SavedRegisters::kFrame + location.value);
  }
  const auto [bank, number] = location.reg;
  if (bank == PhysicalRegister::kVectorBank) {
    return SavedRegisters::kVectors + kMaxVectorBytes * number;
  }
  return (bank == PhysicalRegister::kMaskBank ? SavedRegisters::kMasks
                                              : SavedRegisters::kGenerals) +
         8 * number;
}

void EmitCallsForLanes(const InstructionSet& set, Assembler& out) {
  // The callee keeps the last three, and these.
  constexpr Operand kLanes = Operand::General(kRbx);
  constexpr Operand kLane = Operand::General(kRbp);
  constexpr Operand kRoutine = Operand::General(kR12);
  constexpr uint32_t kSaved = kAll & ~kUnallocated & ~kLastThree;
  const auto entry_in = [&](int32_t array) {
    return Operand::Memory(kStack, SavedRegisters::kFrame + array, kLane.reg, 8);
  };
  const uint32_t next_lane = out.NewLabel();
  EmitSaveRegisters<kSaved>(set, out);
  out.Emit({X86::kMov, 8}, {kLanes, Operand::General(kRax)});
  out.Emit({X86::kMov, 8}, {kRoutine, Operand::General(kRdx)});
  out.Bind(next_lane);
  out.Emit({X86::kTrailingZeros, 8}, {kLane, kLanes});
  out.Emit({X86::kFLoad, 8}, {Operand::Vector(0), entry_in(LaneBuffer::kIndices)});
  out.Emit({X86::kFLoad, 8}, {Operand::Vector(1), entry_in(LaneBuffer::kBases)});
  out.Emit({X86::kCall}, {kRoutine});
  out.Emit({X86::kFStore, 8}, {entry_in(LaneBuffer::kValues), Operand::Vector(0)});
  out.Emit({X86::kClearLowestBit, 8}, {kLanes, kLanes});
  out.JumpIf(kNotEqual, next_lane);
  EmitRestoreRegisters<kSaved>(set, out);
  out.Emit({X86::kRet}, {});
}

void EmitPollRoutine(const InstructionSet& set, Assembler& out) {
  EmitCached(set, out, [&](Assembler& once) {
    const Operand poller = Operand::General(kRdi);
    EmitSaveRegisters<kAll>(set, once);
    once.Emit({X86::kMov, 8},
              {poller, Operand::Memory(kStack, SavedRegisters::kFrame + Frame::kPoller)});
    once.Emit({X86::kMov, 8}, {Operand::General(kRsi), kStack});
    once.Emit({X86::kCall}, {Operand::Memory(poller, offsetof(Poller, poll))});
    EmitRestoreRegisters<kAll>(set, once);
    once.Emit({X86::kMov, 8},
              {kCountdown, Operand::Memory(kStack, kReturnAddressBytes + Frame::kPoller)});
    once.Emit({X86::kMov, 8},
              {kCountdown, Operand::Memory(kCountdown, offsetof(Poller, countdown))});
    once.Emit({X86::kTest, 8}, {kCountdown, kCountdown});
    once.Emit({X86::kRet}, {});
  });
}

}  // namespace sunda::amd64
