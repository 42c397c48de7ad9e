// Register allocation by linear scan over live intervals with holes.
//
// Intervals are taken in order of their start, and prefer the register of what they are moved from
// or to. When a bank has no register free, the intervals that are cheapest to keep in memory give
// way. A spilled register lives in its slot: each use reloads it into a short-lived register of its
// own, and the scan runs again. So no register is held back for spill code.

#ifndef SUNDA_LIR_ALLOCATE_LINEAR_SCAN_H_
#define SUNDA_LIR_ALLOCATE_LINEAR_SCAN_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lir/lir.h"

namespace sunda::lir {

// What the allocator needs to know about a target.
class RegisterFile {
 public:
  static constexpr int kMaxBanks = 3;

  struct Bank {
    int register_count = 0;
    int slot_size = 0;  // In bytes; slots are aligned to it.
  };

  virtual ~RegisterFile() = default;

  virtual std::array<Bank, kMaxBanks> banks() const = 0;
  virtual int BankOf(const Register& reg) const = 0;
  // Whether the instruction can read that input straight from its slot. At most one does.
  virtual bool CanReadSlot(const Instruction& /*instruction*/, int /*input*/) const {
    return false;
  }
};

struct Location {
  enum Where : uint8_t { kNowhere, kRegister, kSlot };

  Where where = kNowhere;  // kNowhere for a constant, or a register that is never mentioned.
  uint32_t index = 0;      // The register's number in its bank, or the slot's byte offset.
};

struct Allocation {
  std::vector<Location> locations;                            // By Reg.
  std::array<int, RegisterFile::kMaxBanks> registers_used{};  // One more than the highest number.
  uint32_t spill_bytes = 0;
  // By safepoint: the registers with `is_address` that are live across it.
  std::vector<std::vector<Reg>> live_addresses;
};

// Adds Spill and Reload instructions to `function`. Moves whose two sides share a register remain.
// `safepoints` are the ascending indices of instructions that have no operands.
Allocation AllocateRegisters(Function& function, const RegisterFile& file,
                             std::span<const uint32_t> safepoints = {});

}  // namespace sunda::lir

#endif  // SUNDA_LIR_ALLOCATE_LINEAR_SCAN_H_
