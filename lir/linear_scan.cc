#include "lir/linear_scan.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "base/check.h"
#include "lir/liveness.h"

namespace sunda::lir {
namespace {

constexpr float kNeverSpill = std::numeric_limits<float>::infinity();

bool Intersect(std::span<const LiveRange> a, std::span<const LiveRange> b) {
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    if (a[i].to <= b[j].from) {
      ++i;
    } else if (b[j].to <= a[i].from) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

// One pass over the intervals. Those that get no register get a slot.
class Scan {
 public:
  Scan(const Function& function, const RegisterFile& file, Reg first_spill_register,
       Allocation& allocation)
      : function_(function),
        file_(file),
        banks_(file.banks()),
        first_spill_register_(first_spill_register),
        allocation_(allocation),
        locations_(allocation.locations),
        liveness_(function),
        partners_(function.registers.size(), {kNoReg, kNoReg}),
        next_holder_(function.registers.size(), kNoReg) {
    locations_.resize(function.registers.size());
    allocation.registers_used = {};
  }

  // Returns whether nothing more had to be spilled.
  bool Run() {
    std::vector<uint64_t> order;  // Start, then register.
    order.reserve(function_.registers.size());
    for (Reg reg = 0; reg < function_.registers.size(); ++reg) {
      if (locations_[reg].where == Location::kSlot) continue;
      locations_[reg] = {};
      if (!liveness_.ranges(reg).empty()) order.push_back(uint64_t{start(reg)} << 32 | reg);
    }
    std::ranges::sort(order);
    FindPartners();
    for (const uint64_t entry : order) Allocate(static_cast<Reg>(entry));
    AssignSlots();
    return spilled_.empty();
  }

 private:
  uint32_t start(Reg reg) const { return liveness_.ranges(reg).front().from; }
  uint32_t end(Reg reg) const { return liveness_.ranges(reg).back().to; }
  int BankOf(Reg reg) const { return file_.BankOf(function_.registers[reg]); }

  // How much each point of the register's life is worth.
  float WeightOf(Reg reg) const {
    if (reg >= first_spill_register_) return kNeverSpill;
    uint32_t length = 0;
    for (const LiveRange range : liveness_.ranges(reg)) length += range.to - range.from;
    return liveness_.frequency(reg) / static_cast<float>(length);
  }

  // A register's partners are those that it had best share with: where it comes from and goes to.
  void FindPartners() {
    for (const Instruction& instruction : function_.code) {
      if (instruction.opcode != Opcode::kMove && (instruction.flags & kUpdatesInput) == 0) continue;
      if (partners_[instruction.result][1] == kNoReg) {
        partners_[instruction.result][1] = instruction.in[0];
      }
      partners_[instruction.in[0]][0] = instruction.result;
    }
  }

  // Calls `visit` on each holder of the physical register that is live together with `reg`, until
  // it returns false, and forgets the holders that have ended. Returns whether it got through them
  // all.
  template <typename Visit>
  bool ForEachConflict(Reg& holders, Reg reg, Visit visit) {
    for (Reg* link = &holders; *link != kNoReg;) {
      const Reg holder = *link;
      if (end(holder) <= start(reg) || locations_[holder].where != Location::kRegister) {
        *link = next_holder_[holder];
        continue;
      }
      std::span<const LiveRange> ranges = liveness_.ranges(holder);
      if (ranges.size() > 1) {
        ranges = {std::ranges::upper_bound(ranges, start(reg), {}, &LiveRange::to), ranges.end()};
      }
      if (Intersect(ranges, liveness_.ranges(reg)) && !visit(holder)) return false;
      link = &next_holder_[holder];
    }
    return true;
  }

  bool Fits(Reg& holders, Reg reg) {
    return ForEachConflict(holders, reg, [](Reg /*holder*/) { return false; });
  }

  void Allocate(Reg reg) {
    const int bank = BankOf(reg);
    std::vector<Reg>& holders = holders_[bank];
    int chosen = FindFree(reg, bank);
    if (chosen < 0) chosen = Evict(reg, holders);
    if (chosen < 0) {
      Spill(reg);
      return;
    }
    locations_[reg] = {Location::kRegister, static_cast<uint32_t>(chosen)};
    next_holder_[reg] = std::exchange(holders[chosen], reg);
    allocation_.registers_used[bank] = static_cast<int>(holders.size());
  }

  int FindFree(Reg reg, int bank) {
    std::vector<Reg>& holders = holders_[bank];
    for (const Reg partner : partners_[reg]) {
      if (partner == kNoReg || locations_[partner].where != Location::kRegister ||
          BankOf(partner) != bank) {
        continue;
      }
      if (Fits(holders[locations_[partner].index], reg)) {
        return static_cast<int>(locations_[partner].index);
      }
    }
    // A hole in another's life comes last: that one's partner may want it.
    int hole = -1;
    for (size_t number = 0; number < holders.size(); ++number) {
      if (!Fits(holders[number], reg)) continue;
      if (holders[number] == kNoReg) return static_cast<int>(number);
      hole = static_cast<int>(number);
    }
    if (std::cmp_equal(holders.size(), banks_[bank].register_count)) return hole;
    holders.push_back(kNoReg);
    return static_cast<int>(holders.size() - 1);
  }

  // Frees the physical register whose holders are worth least, if that is less than `reg` is.
  int Evict(Reg reg, std::vector<Reg>& holders) {
    int cheapest = -1;
    float least = WeightOf(reg);
    for (size_t number = 0; number < holders.size(); ++number) {
      float weight = 0;
      if (ForEachConflict(holders[number], reg,
                          [&](Reg holder) { return (weight += WeightOf(holder)) < least; })) {
        cheapest = static_cast<int>(number);
        least = weight;
      }
    }
    if (cheapest >= 0) {
      ForEachConflict(holders[cheapest], reg, [&](Reg holder) {
        Spill(holder);
        return true;
      });
    }
    return cheapest;
  }

  void Spill(Reg reg) {
    SUNDA_CHECK(reg < first_spill_register_);
    locations_[reg].where = Location::kSlot;
    spilled_.push_back(reg);
  }

  void AssignSlots() {
    using Slot = std::pair<uint32_t, uint32_t>;  // When it is free again, and its offset.
    std::array<std::priority_queue<Slot, std::vector<Slot>, std::greater<>>,
               RegisterFile::kMaxBanks>
        slots;
    std::ranges::sort(spilled_, {}, [&](Reg reg) { return std::pair(start(reg), reg); });
    for (const Reg reg : spilled_) {
      auto& of_bank = slots[BankOf(reg)];
      uint32_t& offset = locations_[reg].index;
      if (!of_bank.empty() && of_bank.top().first <= start(reg)) {
        offset = of_bank.top().second;
        of_bank.pop();
      } else {
        const uint32_t size = banks_[BankOf(reg)].slot_size;
        offset = (allocation_.spill_bytes + size - 1) / size * size;
        allocation_.spill_bytes = offset + size;
      }
      of_bank.emplace(end(reg), offset);
    }
  }

  const Function& function_;
  const RegisterFile& file_;
  const std::array<RegisterFile::Bank, RegisterFile::kMaxBanks> banks_;
  const Reg first_spill_register_;
  Allocation& allocation_;
  std::vector<Location>& locations_;
  const Liveness liveness_;
  std::vector<std::array<Reg, 2>> partners_;
  // For each physical register in use, a list of the intervals that hold it.
  std::array<std::vector<Reg>, RegisterFile::kMaxBanks> holders_;
  std::vector<Reg> next_holder_;
  std::vector<Reg> spilled_;
};

// Makes instructions reach the registers that live in slots through Reloads and Spills.
class SpillCodeInserter {
 public:
  SpillCodeInserter(Function& function, const RegisterFile& file, const Allocation& allocation)
      : function_(function), file_(file), locations_(allocation.locations) {}

  void Run() {
    const std::vector<Instruction> old = std::exchange(function_.code, {});
    function_.code.reserve(old.size() + old.size() / 2);
    for (Block& block : function_.blocks) {
      const auto begin = static_cast<uint32_t>(function_.code.size());
      for (uint32_t i = block.begin; i < block.end; ++i) Rewrite(old[i]);
      block.begin = begin;
      block.end = static_cast<uint32_t>(function_.code.size());
    }
  }

 private:
  bool InSlot(Reg reg) const {
    return reg < locations_.size() && locations_[reg].where == Location::kSlot;
  }

  Reg StandInFor(Reg reg) {
    return function_.NewRegister(function_.type(reg), function_.registers[reg].lanes);
  }

  void Transfer(Opcode opcode, Reg reg, Reg spilled, PositionId position) {
    Instruction transfer{.opcode = opcode,
                         .immediate = static_cast<int32_t>(locations_[spilled].index),
                         .position = position};
    (opcode == Opcode::kReload ? transfer.result : transfer.in[0]) = reg;
    function_.code.push_back(transfer);
  }

  void Rewrite(Instruction instruction) {
    const Reg result = instruction.result;
    const PositionId position = instruction.position;
    if (instruction.opcode == Opcode::kUndefined && InSlot(result)) return;
    if (instruction.opcode == Opcode::kMove && InSlot(result) != InSlot(instruction.in[0]) &&
        !function_.is_constant(instruction.in[0])) {
      if (InSlot(result)) {
        Transfer(Opcode::kSpill, instruction.in[0], result, position);
      } else {
        Transfer(Opcode::kReload, result, instruction.in[0], position);
      }
      return;
    }

    bool reads_slot = false;
    for (int i = Instruction::kMaxInputs; i-- > 0;) {
      const Reg input = instruction.in[i];
      if (!InSlot(input)) continue;
      if (!reads_slot && file_.CanReadSlot(instruction, i)) {
        reads_slot = true;
        continue;
      }
      const Reg stand_in = StandInFor(input);
      Transfer(Opcode::kReload, stand_in, input, position);
      std::ranges::replace(instruction.in, input, stand_in);
    }
    if (InSlot(result)) instruction.result = StandInFor(result);
    function_.code.push_back(instruction);
    if (InSlot(result)) Transfer(Opcode::kSpill, instruction.result, result, position);
  }

  Function& function_;
  const RegisterFile& file_;
  const std::vector<Location>& locations_;
};

}  // namespace

Allocation AllocateRegisters(Function& function, const RegisterFile& file) {
  const auto first_spill_register = static_cast<Reg>(function.registers.size());
  Allocation allocation;
  while (!Scan(function, file, first_spill_register, allocation).Run()) {
    SpillCodeInserter(function, file, allocation).Run();
  }
  return allocation;
}

}  // namespace sunda::lir
