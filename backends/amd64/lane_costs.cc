#include "backends/amd64/lane_costs.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace sunda::amd64 {
namespace {

using lir::Opcode;

double ScalarCost(const lir::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kMove:
    case Opcode::kJump: return 0;
    case Opcode::kMulHigh: return 2;
    case Opcode::kDiv:
    case Opcode::kRem:
    case Opcode::kSqrt: return 5;
    case Opcode::kAtomicAdd: return 16;
    default: return 0.5;
  }
}

// For one vector of items. `base` and `index` are strides.
double AccessCost(const lir::Instruction& access, lir::Stride base, lir::Stride index,
                  bool is_masked, bool walks_row) {
  if (walks_row && (access.opcode == Opcode::kLoad || SizeOf(access.kind) >= 4)) {
    return SizeOf(access.kind) == 8 ? 6 : 3;
  }
  const bool is_load = access.opcode == Opcode::kLoad;
  const bool is_narrow = SizeOf(access.kind) < 4;
  if (base != 0) return is_masked || (is_load && is_narrow) ? 40 : 14;
  if (index == 0 || (index == 1 && !(is_masked && is_narrow))) return 1;
  if (is_masked || index == lir::kVarying) {
    return is_load ? (is_narrow ? 20 : 16) : is_masked ? 32 : 20;
  }
  // The other channels of a pixel are likely to be accessed too.
  if (is_narrow && std::abs(index) * SizeOf(access.kind) <= 4) return 3;
  return is_load ? 8 : 10;
}

// For one vector of items.
double VectorCost(const lir::LaneAnalysis& analysis, const lir::Instruction& instruction,
                  lir::BlockId block, bool is_masked, bool walks_row) {
  const lir::Function& item = analysis.item();
  const auto stride = [&](lir::Reg reg) {
    return reg == lir::kNoReg ? lir::Stride{0} : analysis.stride(reg, block);
  };
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::kLoad || opcode == Opcode::kStore) {
    return AccessCost(instruction, stride(instruction.in[0]), stride(instruction.in[1]), is_masked,
                      walks_row);
  }
  if (opcode == Opcode::kAtomicAdd) {
    const bool has_one_address = stride(instruction.in[0]) == 0 && stride(instruction.in[1]) == 0;
    return 16 + ScalarCost(instruction) * (has_one_address ? 1 : kLanesPerVector);
  }
  if (opcode == Opcode::kBranch && stride(instruction.in[0]) != 0) return 2;
  if (instruction.result == lir::kNoReg || analysis.stride(instruction.result) != lir::kVarying) {
    return ScalarCost(instruction);
  }

  if (opcode == Opcode::kItemIndex) return 8;  // Of lanes that are refilled.
  const Type type = item.type(instruction.result);
  const Type operand = item.type(instruction.in[0]);
  const bool is_lane_by_lane =
      opcode == Opcode::kDiv || opcode == Opcode::kRem || opcode == Opcode::kTruncate;
  if (type == Type::kI64 && is_lane_by_lane) return kLanesPerVector * (ScalarCost(instruction) + 1);
  if (opcode == Opcode::kPopCount) return type == Type::kI64 ? 7 : 4;
  if (opcode == Opcode::kMulHigh) return type == Type::kI64 ? 12 : 2;
  if (type == Type::kI64 && opcode == Opcode::kMul) {
    return (instruction.flags & lir::kHasNarrowFactors) != 0 ? 1 : 5;
  }
  return ScalarCost(instruction) * (Is64Bit(type) || Is64Bit(operand) ? 2 : 1);
}

double FrequencyOf(const lir::Block& block) { return std::pow(16, std::min(block.loop_depth, 8U)); }

}  // namespace

double CostInLanes(const lir::LaneAnalysis& analysis, lir::BlockId first, lir::BlockId last,
                   bool is_fast_body, std::span<const uint32_t> row_walks) {
  const lir::Function& item = analysis.item();
  double cost = 0;
  for (lir::BlockId block = first; block <= last; ++block) {
    const lir::Block& bounds = item.blocks[block];
    const bool is_masked = !is_fast_body || !analysis.waiting(block).empty();
    for (uint32_t i = bounds.begin; i < bounds.end; ++i) {
      cost += FrequencyOf(bounds) * VectorCost(analysis, item.code[i], block, is_masked,
                                               std::ranges::binary_search(row_walks, i));
    }
  }
  return cost;
}

double CostAlone(const lir::LaneAnalysis& side_by_side, std::span<const double> shares) {
  const lir::Function& item = side_by_side.item();
  constexpr double kMisprediction = 4;
  double cost = 0;
  for (lir::BlockId block = 1; block < side_by_side.first_exit(); ++block) {
    const lir::Block& bounds = item.blocks[block];
    double own = 0;
    for (const lir::Instruction& instruction : item.instructions(bounds)) {
      own += ScalarCost(instruction);
    }
    const lir::Instruction& last = item.code[bounds.end - 1];
    const lir::BlockId farther = std::ranges::max(bounds.successors);
    if (last.opcode == Opcode::kBranch && farther < side_by_side.first_exit() &&
        item.blocks[farther].loop_depth == bounds.loop_depth &&
        side_by_side.stride(last.in[0], block) == lir::kVarying) {
      own += kMisprediction;
    }
    const double share_of_lanes = side_by_side.waiting(block).empty() ? 1 : 0.6;
    if (!shares.empty()) own *= shares[block];
    cost += FrequencyOf(bounds) * share_of_lanes * kLanesPerVector * own;
  }
  return cost;
}

}  // namespace sunda::amd64
