#include "lir/lane_analysis.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace sunda::lir {
namespace {

constexpr size_t kMaxWaiting = 64;
constexpr int kMaxRounds = 32;

bool Insert(std::vector<BlockId>& set, BlockId block) {
  const auto place = std::ranges::lower_bound(set, block);
  if (place != set.end() && *place == block) return false;
  set.insert(place, block);
  return true;
}

// A lock is taken with one of these, and a flag is awaited with one.
bool MayWait(const Instruction& instruction, bool is_in_loop) {
  if (instruction.opcode == Opcode::kLoad) {
    return is_in_loop && instruction.is_ordered();
  }
  return instruction.opcode == Opcode::kExchange || instruction.opcode == Opcode::kCompareExchange;
}

}  // namespace

LaneAnalysis::LaneAnalysis(const Function& item, bool has_lanes, bool speculate, BlockId refilled)
    : item_(item),
      has_lanes_(has_lanes),
      speculate_(speculate),
      refilled_(refilled),
      values_(item.registers.size()),
      blocks_(item.blocks.size()) {
  while (first_exit_ < item.blocks.size() && !(has_lanes && item.blocks[first_exit_].is_cold)) {
    ++first_exit_;
  }
  FindLoops();
  FindDefinitions();
  if (refilled != kNoBlock) {
    blocks_[1].waiting = {refilled};
    blocks_[refilled].is_left_unevenly = any_loop_is_left_unevenly_ = true;
  }
  // Strides only get worse and the sets only grow, so this ends.
  for (int round = 0; succeeded_ && (round == 0 || (changed_ && has_lanes)); ++round) {
    changed_ = false;
    succeeded_ = round < kMaxRounds;
    for (BlockId block = 0; block < blocks_.size() && succeeded_; ++block) {
      for (uint32_t i = item.blocks[block].begin; i < item.blocks[block].end; ++i) {
        VisitInstruction(i, block);
      }
      if (has_lanes && block < first_exit_) VisitEdges(block);
    }
  }
}

void LaneAnalysis::FindLoops() {
  for (BlockId block = 0; block < first_exit_; ++block) {
    for (const BlockId successor : item_.blocks[block].successors) {
      if (successor <= block) blocks_[successor].latch = block;
      if (successor != kNoBlock && successor >= first_exit_) blocks_[successor].exit_from = block;
    }
  }
  BlockId loop = kNoBlock;
  for (BlockId block = 0; block < first_exit_; ++block) {
    if (blocks_[block].latch != kNoBlock) loop = block;
    blocks_[block].loop = loop;
    if (loop != kNoBlock && blocks_[loop].latch == block) loop = blocks_[loop - 1].loop;
  }
}

void LaneAnalysis::FindDefinitions() {
  for (Reg reg = 0; reg < values_.size(); ++reg) {
    if (item_.is_constant(reg)) values_[reg].stride = 0;
  }
  for (BlockId block = 0; block < blocks_.size(); ++block) {
    const Block& bounds = item_.blocks[block];
    for (uint32_t i = bounds.begin; i < bounds.end; ++i) {
      const Instruction& instruction = item_.code[i];
      if (instruction.result != kNoReg) {
        const BlockId phi_of = item_.registers[instruction.result].phi_of;
        values_[instruction.result].block = phi_of != kNoBlock ? phi_of : block;
      }
      if (has_lanes_ && MayWait(instruction, blocks_[block].loop != kNoBlock)) succeeded_ = false;
      const bool stores =
          instruction.opcode == Opcode::kStore || instruction.opcode == Opcode::kAtomicAdd;
      if (stores) blocks_[block].first_store = std::min(blocks_[block].first_store, i);
    }
    const Instruction& last = item_.code[bounds.end - 1];
    if (last.opcode != Opcode::kBranch || blocks_[block].loop == kNoBlock) continue;
    const BlockId farther = std::ranges::max(bounds.successors);
    values_[last.in[0]].decides_loop_exit |=
        farther < first_exit_ && !Contains(blocks_[block].loop, farther);
  }
}

bool LaneAnalysis::has_fast_body() const {
  for (BlockId block = 0; succeeded_ && block < first_exit_; ++block) {
    if (item_.blocks[block].successors[0] == kNoBlock && !waiting(block).empty()) return false;
  }
  return succeeded_ &&
         std::all_of(blocks_.begin() + first_exit_, blocks_.end(), [&](const BlockInfo& exit) {
           const BlockId from = exit.exit_from;
           const bool is_check = (item_.code[item_.blocks[from].end - 1].flags & kIsCheck) != 0;
           return !ends_after_store(from) || (is_check && waiting(from).empty());
         });
}

std::vector<LoopBounds> LaneAnalysis::FindUnevenLoops() const {
  std::vector<LoopBounds> loops;
  for (BlockId block = 1; block < first_exit_; ++block) {
    if (blocks_[block].is_left_unevenly && blocks_[block - 1].loop == kNoBlock) {
      loops.push_back({block, blocks_[block].latch});
    }
  }
  return loops;
}

BlockId LaneAnalysis::LoopLeftUnevenly(Reg reg, BlockId block) const {
  if (!any_loop_is_left_unevenly_) return kNoBlock;
  if (block >= first_exit_) block = blocks_[block].exit_from;
  if (block >= refilled_ && values_[reg].block != 0 && values_[reg].block < refilled_) return 1;
  BlockId outermost = kNoBlock;
  for (BlockId loop = blocks_[values_[reg].block].loop; loop != kNoBlock && !Contains(loop, block);
       loop = blocks_[loop - 1].loop) {
    if (blocks_[loop].is_left_unevenly) outermost = loop;
  }
  return outermost;
}

void LaneAnalysis::VisitInstruction(uint32_t index, BlockId block) {
  const Instruction& instruction = item_.code[index];
  if (instruction.result == kNoReg) return;
  ValueInfo& value = values_[instruction.result];
  if (value.stride == kVarying) return;

  Stride stride = has_lanes_ ? StrideOfResult(instruction, block) : 0;
  value.is_speculated = false;
  if (stride == kVarying && speculate_ && !blocks_[block].follows_store &&
      index < blocks_[block].first_store && block < first_exit_) {
    stride = SpeculatedStride(instruction, block);
    value.is_speculated = stride != kVarying;
  }
  // A Phi's register may already hold the values of other lanes.
  const BlockId phi_of = item_.registers[instruction.result].phi_of;
  if (std::ranges::binary_search(waiting(block), phi_of) ||
      (value.stride != kUnknown && value.stride != stride)) {
    stride = kVarying;
    value.is_speculated = false;
  }
  // In the first round, only a Phi can have been read before.
  changed_ |= value.stride != stride && value.stride != kUnknown;
  value.stride = stride;
}

Stride LaneAnalysis::StrideOfResult(const Instruction& instruction, BlockId block) const {
  if (instruction.opcode == Opcode::kItemIndex) return refilled_ == kNoBlock ? 1 : kVarying;
  if (IsAddOfEachLane(instruction, block)) return kVarying;
  return StrideOf(item_, instruction, [&](Reg input) { return stride(input, block); });
}

// An ascending value against a bound that is the same for the whole span meets it in few vectors.
// One that ends a loop would meet it in every one.
Stride LaneAnalysis::SpeculatedStride(const Instruction& instruction, BlockId block) const {
  const Opcode opcode = instruction.opcode;
  const bool is_clamp = opcode == Opcode::kMin || opcode == Opcode::kMax;
  const bool is_test = opcode == Opcode::kEq || opcode == Opcode::kLt || opcode == Opcode::kBelow;
  if ((!is_clamp && !is_test) || values_[instruction.result].decides_loop_exit) return kVarying;
  for (const int side : {0, 1}) {
    const Stride ascending = stride(instruction.in[side], block);
    if (ascending > 0 && values_[instruction.in[1 - side]].block == 0) {
      return is_clamp ? ascending : Stride{0};
    }
  }
  return kVarying;
}

void LaneAnalysis::VisitEdges(BlockId block) {
  const Instruction& last = item_.code[item_.blocks[block].end - 1];
  const auto in_kernel = [&](BlockId successor) {
    return successor < first_exit_ ? successor : kNoBlock;
  };
  const BlockId first = in_kernel(item_.blocks[block].successors[0]);
  const BlockId second = in_kernel(item_.blocks[block].successors[1]);
  if (last.opcode == Opcode::kBranch && stride(last.in[0], block) == kVarying) {
    Transfer(block, first, second);
  } else {
    for (const BlockId successor : {first, second}) Transfer(block, successor, kNoBlock);
  }
  Transfer(block, kNoBlock, kNoBlock);  // The block may be skipped.

  for (const BlockId successor : {first, second}) {
    for (BlockId loop = blocks_[block].loop; loop != kNoBlock && !Contains(loop, successor);
         loop = blocks_[loop - 1].loop) {
      if (blocks_[loop].is_left_unevenly || !std::ranges::binary_search(waiting(loop), successor)) {
        continue;
      }
      blocks_[loop].is_left_unevenly = any_loop_is_left_unevenly_ = changed_ = true;
    }
  }
}

// The block's lanes go on to `first` and `second`, and others are waiting. The lowest block runs.
void LaneAnalysis::Transfer(BlockId from, BlockId first, BlockId second) {
  scratch_ = blocks_[from].waiting;
  for (const BlockId block : {first, second}) {
    if (block != kNoBlock) Insert(scratch_, block);
  }
  for (size_t i = 1; i < scratch_.size(); ++i) {
    changed_ |= Insert(blocks_[scratch_[0]].waiting, scratch_[i]);
  }
  if (!scratch_.empty() && blocks_[from].ends_after_store() &&
      !std::exchange(blocks_[scratch_[0]].follows_store, true)) {
    changed_ |= scratch_[0] <= from;
  }
  succeeded_ &= scratch_.size() <= kMaxWaiting;
}

}  // namespace sunda::lir
