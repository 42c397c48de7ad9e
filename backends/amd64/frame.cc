#include "backends/amd64/frame.h"

#include <cstddef>
#include <string>

#include "lir/abi.h"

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

}  // namespace

uint32_t OffsetAtPoll(const Operand& location) {
  if (location.sort == Operand::kMemory) {
    return static_cast<uint32_t>(SavedRegisters::kFrame + location.value);
  }
  return location.reg.bank == PhysicalRegister::kVectorBank
             ? SavedRegisters::kVectors + kVectorBytes * location.reg.number
             : SavedRegisters::kGenerals + 8 * location.reg.number;
}

void EmitSaveRegisters(Assembler& out) {
  EmitCached(out, [](Assembler& once) {
    once.Emit({X86::kSub, true}, {kStack, kStack, kSavedBytes});
    for (uint8_t number = 0; number < kRegistersInBank; ++number) {
      const Operand general = Operand::General(number);
      const Operand vector = Operand::Vector(number);
      if (general != kStack) once.Emit({X86::kStore, true}, {SlotOf(general), general});
      once.Emit({X86::kVStore}, {SlotOf(vector), vector});
    }
    once.Emit({X86::kZeroUpper}, {});
  });
}

void EmitRestoreRegisters(Assembler& out) {
  EmitCached(out, [](Assembler& once) {
    for (uint8_t number = 0; number < kRegistersInBank; ++number) {
      const Operand general = Operand::General(number);
      const Operand vector = Operand::Vector(number);
      if (general != kStack) once.Emit({X86::kLoad, true}, {general, SlotOf(general)});
      once.Emit({X86::kVLoad}, {vector, SlotOf(vector)});
    }
    once.Emit({X86::kAdd, true}, {kStack, kStack, kSavedBytes});
  });
}

void EmitPollRoutine(Assembler& out) {
  EmitCached(out, [](Assembler& once) {
    const Operand poller = Operand::General(kRdi);
    EmitSaveRegisters(once);
    once.Emit({X86::kLoad, true},
              {poller, Operand::Memory(kStack, SavedRegisters::kFrame + Frame::kPoller)});
    once.Emit({X86::kMov, true}, {Operand::General(kRsi), kStack});
    once.Emit({X86::kCall}, {Operand::Memory(poller, offsetof(Poller, poll))});
    EmitRestoreRegisters(once);
    once.Emit({X86::kLoad, true},
              {kCountdown, Operand::Memory(kStack, kReturnAddressBytes + Frame::kPoller)});
    once.Emit({X86::kLoad, true},
              {kCountdown, Operand::Memory(kCountdown, offsetof(Poller, countdown))});
    once.Emit({X86::kTest, true}, {kCountdown, kCountdown});
    once.Emit({X86::kRet}, {});
  });
}

}  // namespace sunda::amd64
