#include "lir/allocate/linear_scan.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "base/check.h"
#include "lir/allocate/liveness.h"

namespace sunda::lir {
namespace {

constexpr float kNeverSpill = std::numeric_limits<float>::infinity();

bool InSlot(const std::vector<Location>& locations, Reg reg) {
  return reg < locations.size() && locations[reg].where == Location::kSlot;
}

// Which virtual register a physical one holds at each point that the scan has yet to pass.
class Bookings {
 public:
  // Lives are booked in the order of their starts.
  void Book(Reg reg, std::span<const LiveRange> life) {
    first_ = {life.front().to, reg};
    for (const LiveRange range : life.subspan(1))
      later_.emplace(range.from, Booking{range.to, reg});
  }

  void Cancel(Reg reg, std::span<const LiveRange> life) {
    if (first_.holder == reg) first_ = {};
    for (const LiveRange range : life.subspan(1)) later_.erase(range.from);
  }

  // Calls `visit` on the holder of each booking that overlaps `life`, until it returns false.
  // Returns whether it got through them all.
  template <typename Visit>
  bool ForEachConflict(std::span<const LiveRange> life, Visit visit) {
    if (first_.to > life.front().from && !visit(first_.holder)) return false;
    while (!later_.empty() && later_.begin()->second.to <= life.front().from) {
      later_.erase(later_.begin());
    }
    if (later_.empty()) return true;
    for (const LiveRange range : life) {
      for (auto booking = std::make_reverse_iterator(later_.lower_bound(range.to));
           booking != later_.rend() && booking->second.to > range.from; ++booking) {
        if (!visit(booking->second.holder)) return false;
      }
    }
    return true;
  }

  bool Fit(std::span<const LiveRange> life) {
    return ForEachConflict(life, [](Reg /*holder*/) { return false; });
  }
  bool has_later() const { return !later_.empty(); }

 private:
  struct Booking {
    uint32_t to = 0;
    Reg holder = kNoReg;
  };

  Booking first_;                      // The latest life's first range. Most lives have no other.
  std::map<uint32_t, Booking> later_;  // By start.
};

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
        liveness_(function, [&](Reg reg) { return !InSlot(locations_, reg); }),
        partners_(function.registers.size(), {kNoReg, kNoReg}),
        weighed_against_(function.registers.size(), kNoReg) {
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

  // Only the first scan knows the lives of all registers.
  void FindLiveAddresses(std::span<const uint32_t> safepoints) {
    allocation_.live_addresses.resize(safepoints.size());
    for (Reg reg = 0; reg < function_.registers.size() && !safepoints.empty(); ++reg) {
      if (!function_.registers[reg].is_address) continue;
      for (const LiveRange range : liveness_.ranges(reg)) {
        for (auto at = std::ranges::lower_bound(safepoints, (range.from + 1) / 2);
             at != safepoints.end() && 2 * *at < range.to; ++at) {
          allocation_.live_addresses[at - safepoints.begin()].push_back(reg);
        }
      }
    }
  }

 private:
  uint32_t start(Reg reg) const { return liveness_.ranges(reg).front().from; }
  uint32_t end(Reg reg) const { return liveness_.ranges(reg).back().to; }
  int BankOf(Reg reg) const { return file_.BankOf(function_.registers[reg]); }

  float WeightOf(Reg reg) const {
    if (reg >= first_spill_register_) return kNeverSpill;
    return liveness_.density(reg);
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

  void Allocate(Reg reg) {
    const int bank = BankOf(reg);
    std::vector<Bookings>& physical = bookings_[bank];
    int chosen = FindFree(reg, bank);
    if (chosen < 0) chosen = Evict(reg, physical);
    if (chosen < 0) {
      Spill(reg);
      return;
    }
    locations_[reg] = {Location::kRegister, static_cast<uint32_t>(chosen)};
    physical[chosen].Book(reg, liveness_.ranges(reg));
    allocation_.registers_used[bank] = static_cast<int>(physical.size());
  }

  int FindFree(Reg reg, int bank) {
    std::vector<Bookings>& physical = bookings_[bank];
    const std::span<const LiveRange> life = liveness_.ranges(reg);
    for (const Reg partner : partners_[reg]) {
      if (partner == kNoReg || locations_[partner].where != Location::kRegister ||
          BankOf(partner) != bank) {
        continue;
      }
      const uint32_t number = locations_[partner].index;
      if (physical[number].Fit(life)) return static_cast<int>(number);
    }
    // A hole in another's life comes last: that one's partner may want it.
    int hole = -1;
    for (size_t number = 0; number < physical.size(); ++number) {
      if (!physical[number].Fit(life)) continue;
      if (!physical[number].has_later()) return static_cast<int>(number);
      hole = static_cast<int>(number);
    }
    if (std::cmp_equal(physical.size(), banks_[bank].register_count)) return hole;
    physical.emplace_back();
    return static_cast<int>(physical.size() - 1);
  }

  // Frees the physical register whose holders are worth least, if that is less than `reg` is.
  int Evict(Reg reg, std::vector<Bookings>& physical) {
    int cheapest = -1;
    float least = WeightOf(reg);
    for (size_t number = 0; number < physical.size(); ++number) {
      float weight = 0;
      rivals_.clear();
      const auto is_still_cheaper = [&](Reg holder) {
        if (std::exchange(weighed_against_[holder], reg) == reg) return true;
        rivals_.push_back(holder);
        return (weight += WeightOf(holder)) < least;
      };
      if (!physical[number].ForEachConflict(liveness_.ranges(reg), is_still_cheaper)) continue;
      cheapest = static_cast<int>(number);
      least = weight;
      victims_.swap(rivals_);
    }
    if (cheapest < 0) return cheapest;
    for (const Reg victim : victims_) {
      physical[cheapest].Cancel(victim, liveness_.ranges(victim));
      Spill(victim);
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
  std::array<std::vector<Bookings>, RegisterFile::kMaxBanks> bookings_;  // Of those in use.
  std::vector<Reg> weighed_against_;
  std::vector<Reg> rivals_;
  std::vector<Reg> victims_;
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
  bool InSlot(Reg reg) const { return lir::InSlot(locations_, reg); }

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

Allocation AllocateRegisters(Function& function, const RegisterFile& file,
                             std::span<const uint32_t> safepoints) {
  const auto first_spill_register = static_cast<Reg>(function.registers.size());
  Allocation allocation;
  for (bool is_first = true;; is_first = false) {
    Scan scan(function, file, first_spill_register, allocation);
    if (is_first) scan.FindLiveAddresses(safepoints);
    if (scan.Run()) return allocation;
    SpillCodeInserter(function, file, allocation).Run();
  }
}

}  // namespace sunda::lir
