#include "backends/amd64/frame.h"

#include <cstddef>
#include <string>

#include "abi/launch.h"

namespace sunda::amd64 {
namespace {

constexpr uint8_t kRegistersInBank = 16;
constexpr int32_t kReturnAddressBytes = 8;
constexpr Operand kSavedBytes = Operand::Constant(SavedRegisters::kFrame - kReturnAddressBytes);

Operand SlotOf(const Operand& reg) { return Operand::Memory(kStack, OffsetAtPoll(reg)); }

// Encoding these routines for each kernel would be a large part of compiling a small one.
template <typename Write>
void EmitCached(Assembler& out, Write write) {
  static const std::string* const code = [&] {
    Assembler once(0, 0);
    write(once);
    return new std::string(once.code());
  }();
  out.Append(*code);
}

// Sets of general registers.
constexpr uint32_t kAll = 0xFFFF & ~(1 << kRsp);
constexpr uint32_t kScratch = 1 << kRax | 1 << kRdx;
constexpr uint32_t kLastThree = 1 << kR13 | 1 << kR14 | 1 << kR15;

// These enclose the body of a routine that the kernel reaches by Assembler::Call. The body finds
// the general registers and the lower halves of the vector ones unchanged, and may call C. The
// flags are not kept.
template <uint32_t kGenerals>
void EmitSaveRegisters(Assembler& out) {
  EmitCached(out, [](Assembler& once) {
    once.Emit({X86::kSub, true}, {kStack, kStack, kSavedBytes});
    for (uint8_t number = 0; number < kRegistersInBank; ++number) {
      const Operand general = Operand::General(number);
      const Operand vector = Operand::Vector(number);
      if ((kGenerals >> number & 1) != 0)
        once.Emit({X86::kStore, true}, {SlotOf(general), general});
      once.Emit({X86::kVStore}, {SlotOf(vector), vector});
    }
    once.Emit({X86::kZeroUpper}, {});
  });
}

template <uint32_t kGenerals>
void EmitRestoreRegisters(Assembler& out) {
  EmitCached(out, [](Assembler& once) {
    for (uint8_t number = 0; number < kRegistersInBank; ++number) {
      const Operand general = Operand::General(number);
      const Operand vector = Operand::Vector(number);
      if ((kGenerals >> number & 1) != 0) once.Emit({X86::kLoad, true}, {general, SlotOf(general)});
      once.Emit({X86::kVLoad}, {vector, SlotOf(vector)});
    }
    once.Emit({X86::kAdd, true}, {kStack, kStack, kSavedBytes});
  });
}

}  // namespace

uint32_t OffsetAtPoll(const Operand& location) {
  if (location.sort == Operand::kMemory) {
    return static_cast<uint32_t>(SavedRegisters::kFrame + location.value);
  }
  return location.reg.bank == PhysicalRegister::kVectorBank
             ? SavedRegisters::kVectors + kVectorBytes * location.reg.number
             : SavedRegisters::kGenerals + 8 * location.reg.number;
}

void EmitCallsForLanes(Assembler& out) {
  // The callee keeps the last three, and these.
  constexpr Operand kLanes = Operand::General(kRbx);
  constexpr Operand kLane = Operand::General(kRbp);
  constexpr Operand kRoutine = Operand::General(kR12);
  constexpr uint32_t kSaved = kAll & ~kScratch & ~kLastThree;
  const auto entry_in = [&](int32_t array) {
    return Operand::Memory(kStack, SavedRegisters::kFrame + array, kLane.reg, 8);
  };
  const uint32_t next_lane = out.NewLabel();
  EmitSaveRegisters<kSaved>(out);
  out.Emit({X86::kMov}, {kLanes, Operand::General(kRax)});
  out.Emit({X86::kMov, true}, {kRoutine, Operand::General(kRdx)});
  out.Bind(next_lane);
  out.Emit({X86::kTrailingZeros}, {kLane, kLanes});
  out.Emit({X86::kFLoad, true}, {Operand::Vector(0), entry_in(ScratchArea::kIndices)});
  out.Emit({X86::kFLoad, true}, {Operand::Vector(1), entry_in(ScratchArea::kBases)});
  out.Emit({X86::kCall}, {kRoutine});
  out.Emit({X86::kFStore, true}, {entry_in(ScratchArea::kValues), Operand::Vector(0)});
  out.Emit({X86::kClearLowestBit}, {kLanes, kLanes});
  out.JumpIf(kNotEqual, next_lane);
  EmitRestoreRegisters<kSaved>(out);
  out.Emit({X86::kRet}, {});
}

void EmitPollRoutine(Assembler& out) {
  EmitCached(out, [](Assembler& once) {
    const Operand poller = Operand::General(kRdi);
    EmitSaveRegisters<kAll>(once);
    once.Emit({X86::kLoad, true},
              {poller, Operand::Memory(kStack, SavedRegisters::kFrame + Frame::kPoller)});
    once.Emit({X86::kMov, true}, {Operand::General(kRsi), kStack});
    once.Emit({X86::kCall}, {Operand::Memory(poller, offsetof(Poller, poll))});
    EmitRestoreRegisters<kAll>(once);
    once.Emit({X86::kLoad, true},
              {kCountdown, Operand::Memory(kStack, kReturnAddressBytes + Frame::kPoller)});
    once.Emit({X86::kLoad, true},
              {kCountdown, Operand::Memory(kCountdown, offsetof(Poller, countdown))});
    once.Emit({X86::kTest, true}, {kCountdown, kCountdown});
    once.Emit({X86::kRet}, {});
  });
}

}  // namespace sunda::amd64
