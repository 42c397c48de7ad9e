#include "backends/amd64/lane_count.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "lir/lane_analysis.h"

namespace sunda::amd64 {
namespace {

using lir::Opcode;

// Costs are rough numbers of cycles.
double ScalarCost(const lir::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kMove:
    case Opcode::kJump: return 0;
    case Opcode::kDiv:
    case Opcode::kRem:
    case Opcode::kSqrt: return 5;
    case Opcode::kAtomicAdd: return 16;
    default: return 0.5;
  }
}

// For one vector of items.
double VectorCost(const lir::Function& item, const lir::LaneAnalysis& analysis,
                  const lir::Instruction& instruction, lir::BlockId block) {
  const auto stride = [&](lir::Reg reg) {
    return reg == lir::kNoReg ? lir::Stride{0} : analysis.stride(reg, block);
  };
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::kLoad || opcode == Opcode::kStore) {
    if (stride(instruction.in[0]) != 0) return 24;
    const lir::Stride index = stride(instruction.in[1]);
    if (index == 0 || index == 1) return 1;
    return opcode == Opcode::kLoad ? 10 : 16;
  }
  if (opcode == Opcode::kAtomicAdd) {
    const bool has_one_address = stride(instruction.in[0]) == 0 && stride(instruction.in[1]) == 0;
    return 16 + ScalarCost(instruction) * (has_one_address ? 1 : kLanesPerVector);
  }
  if (opcode == Opcode::kBranch && stride(instruction.in[0]) != 0) return 2;
  if (instruction.result == lir::kNoReg || analysis.stride(instruction.result) != lir::kVarying) {
    return ScalarCost(instruction);
  }

  const Type type = item.type(instruction.result);
  const Type operand = item.type(instruction.in[0]);
  const bool is_lane_by_lane = opcode == Opcode::kDiv || opcode == Opcode::kRem ||
                               opcode == Opcode::kMulHigh || opcode == Opcode::kTruncate;
  if (type == Type::kI64 && is_lane_by_lane) return kLanesPerVector * (ScalarCost(instruction) + 1);
  if (type == Type::kI64 && opcode == Opcode::kMul) return 5;
  return ScalarCost(instruction) * (Is64Bit(type) || Is64Bit(operand) ? 2 : 1);
}

}  // namespace

int ChooseLaneCount(const lir::Function& item) {
  const lir::LaneAnalysis analysis(item, /*has_lanes=*/true, /*speculate=*/true);
  if (!analysis.succeeded()) return 1;

  double scalar_cost = 0;
  double vector_cost = 0;
  uint32_t deepest = 0;
  bool has_64_bit_lanes = false;
  for (lir::BlockId block = 1; block < analysis.first_exit(); ++block) {
    const uint32_t depth = item.blocks[block].loop_depth;
    const double frequency = std::pow(16, std::min(depth, 8U));
    const double share_of_lanes = analysis.waiting(block).empty() ? 1 : 0.6;
    deepest = std::max(deepest, depth);
    for (const lir::Instruction& instruction : item.instructions(item.blocks[block])) {
      scalar_cost += frequency * share_of_lanes * kLanesPerVector * ScalarCost(instruction);
      vector_cost += frequency * VectorCost(item, analysis, instruction, block);
      has_64_bit_lanes |= instruction.result != lir::kNoReg &&
                          Is64Bit(item.type(instruction.result)) &&
                          analysis.stride(instruction.result) == lir::kVarying;
    }
  }
  if (vector_cost >= scalar_cost) return 1;
  if (has_64_bit_lanes) return kLanesPerVector;
  if (deepest == 0) return 2 * kLanesPerVector;

  // What the innermost loops carry from one iteration to the next had better stay in registers.
  std::vector<int> carried(item.blocks.size());
  for (lir::Reg reg = 0; reg < item.registers.size(); ++reg) {
    const lir::BlockId block = item.registers[reg].phi_of;
    if (block == lir::kNoBlock || item.blocks[block].loop_depth != deepest) continue;
    // Where lanes leave one by one, also the mask and what they take with them.
    if (carried[block] == 0 && !analysis.waiting(block).empty()) carried[block] = 2;
    if (analysis.stride(reg) == lir::kVarying) ++carried[block];
  }
  const int most = std::ranges::max(carried);
  return kLanesPerVector * (most <= 2 ? 4 : most <= 5 ? 2 : 1);
}

}  // namespace sunda::amd64
