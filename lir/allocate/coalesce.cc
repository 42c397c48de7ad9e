#include "lir/allocate/coalesce.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

#include "lir/allocate/liveness.h"

namespace sunda::lir {
namespace {

// A web stops growing there, which keeps the time linear.
constexpr size_t kMaxRanges = 128;

struct Copy {
  Reg to;
  Reg from;
  uint32_t heat;
};

bool Overlap(std::span<const LiveRange> a, std::span<const LiveRange> b) {
  while (!a.empty() && !b.empty()) {
    if (a.front().to <= b.front().from) {
      a = a.subspan(1);
    } else if (b.front().to <= a.front().from) {
      b = b.subspan(1);
    } else {
      return true;
    }
  }
  return false;
}

// The hottest first.
std::vector<Copy> FindCopies(const Function& function) {
  std::vector<Copy> copies;
  for (const Block& block : function.blocks) {
    const BlockId next = block.successors[0];
    if (next == kNoBlock || function.blocks[next].loop_depth != block.loop_depth) continue;
    for (const Instruction& move : function.instructions(block)) {
      if (move.opcode != Opcode::kMove || function.is_constant(move.in[0])) continue;
      const Register& to = function.registers[move.result];
      const Register& from = function.registers[move.in[0]];
      if (to.type != from.type || to.lanes != from.lanes) continue;
      copies.push_back({move.result, move.in[0], block.is_cold ? 0 : block.loop_depth + 1});
    }
  }
  std::ranges::sort(copies, std::greater(),
                    [](Copy c) { return std::tuple(c.heat, c.to, c.from); });
  return copies;
}

class Webs {
 public:
  Webs(Function& function, std::span<const Copy> copies)
      : function_(function), is_copied_(function.registers.size()), leaders_(is_copied_.size()) {
    for (const Copy& copy : copies) is_copied_[copy.to] = is_copied_[copy.from] = true;
    std::iota(leaders_.begin(), leaders_.end(), 0);
    const Liveness liveness(function, [&](Reg reg) { return is_copied_[reg]; });
    lives_.reserve(leaders_.size());
    for (const Reg reg : leaders_) lives_.push_back(liveness.ranges(reg));
    for (const Copy& copy : copies) Join(LeaderOf(copy.to), LeaderOf(copy.from));
  }

  Reg LeaderOf(Reg reg) {
    while (leaders_[reg] != reg) reg = leaders_[reg] = leaders_[leaders_[reg]];
    return reg;
  }

 private:
  void Join(Reg a, Reg b) {
    if (a == b || lives_[a].size() + lives_[b].size() > kMaxRanges ||
        Overlap(lives_[a], lives_[b])) {
      return;
    }
    std::vector<LiveRange> both;
    both.reserve(lives_[a].size() + lives_[b].size());
    std::ranges::merge(lives_[a], lives_[b], std::back_inserter(both), {}, &LiveRange::from,
                       &LiveRange::from);
    lives_[a] = joined_lives_.emplace_back(std::move(both));
    leaders_[b] = a;
    function_.registers[a].is_address |= function_.registers[b].is_address;
  }

  Function& function_;
  std::vector<bool> is_copied_;
  std::vector<Reg> leaders_;
  std::vector<std::span<const LiveRange>> lives_;  // By leader, while the webs grow.
  std::vector<std::vector<LiveRange>> joined_lives_;
};

}  // namespace

void CoalesceMoves(Function& function) {
  const std::vector<Copy> copies = FindCopies(function);
  if (copies.empty()) return;
  Webs webs(function, copies);
  function.EraseIf([&](uint32_t i) {
    Instruction& instruction = function.code[i];
    if (instruction.result != kNoReg) instruction.result = webs.LeaderOf(instruction.result);
    for (Reg& input : instruction.in) {
      if (input != kNoReg) input = webs.LeaderOf(input);
    }
    return instruction.opcode == Opcode::kMove && instruction.result == instruction.in[0];
  });
}

}  // namespace sunda::lir
