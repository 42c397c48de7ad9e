#include "backends/amd64/lane_plan.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include "backends/amd64/lane_costs.h"
#include "lir/lane_analysis.h"
#include "lir/row_walks.h"

namespace sunda::amd64 {
namespace {

// Whether it is an access for which each lane is likely to have a cache line of its own.
bool IsLineApart(const lir::Instruction& access, const lir::LaneAnalysis& analysis,
                 lir::BlockId block, bool is_row_walk) {
  constexpr int kLineBytes = 64;
  if (access.kind == Kind::kVoid || access.in[1] == lir::kNoReg) return false;
  if (analysis.stride(access.in[0], block) != 0) return true;
  const lir::Stride index = analysis.stride(access.in[1], block);
  return index == lir::kVarying ? is_row_walk : std::abs(index) * SizeOf(access.kind) > kLineBytes;
}

// What the innermost loops carry from one iteration to the next had better stay in registers.
int VectorsInFlight(const lir::Function& item, const lir::LaneAnalysis& analysis,
                    uint32_t deepest) {
  std::vector<int> carried(item.blocks.size());
  for (lir::Reg reg = 0; reg < item.registers.size(); ++reg) {
    const lir::BlockId block = item.registers[reg].phi_of;
    if (block == lir::kNoBlock || item.blocks[block].loop_depth != deepest) continue;
    // Where lanes leave one by one, also the mask and what they take with them.
    if (carried[block] == 0 && !analysis.waiting(block).empty()) carried[block] = 2;
    if (analysis.stride(reg) == lir::kVarying) carried[block] += Is64Bit(item.type(reg)) ? 2 : 1;
  }
  const int most = std::ranges::max(carried);
  return most <= 2 ? 4 : most <= 5 ? 2 : 1;
}

int CountWorthRunning(const lir::Function& item, const lir::LaneAnalysis& analysis,
                      std::span<const uint32_t> row_walks) {
  // A longer loop on 64-bit values has enough to do at once, and no registers to spare.
  constexpr uint32_t kShortLoop = 24;
  uint32_t deepest = 0;
  uint32_t in_loops = 0;
  bool has_64_bit_lanes = false;
  bool is_all_narrow = true;
  int most_vectors = 4;
  std::vector<int> routines(1);  // By loop depth.
  for (lir::BlockId block = 1; block < analysis.first_exit(); ++block) {
    const lir::Block& bounds = item.blocks[block];
    deepest = std::max(deepest, bounds.loop_depth);
    routines.resize(deepest + 1);
    if (bounds.loop_depth > 0) in_loops += bounds.end - bounds.begin;
    for (const lir::Instruction& instruction : item.instructions(bounds)) {
      const bool is_row_walk =
          std::ranges::binary_search(row_walks, &instruction - item.code.data());
      // Each lane that walks a row of its own is one more stream for the caches to follow.
      if (bounds.loop_depth > 0 && IsLineApart(instruction, analysis, block, is_row_walk)) {
        most_vectors = std::min(most_vectors, SizeOf(instruction.kind) < 4 ? 2 : 1);
      }
      if (instruction.opcode == lir::Opcode::kOrRoutine) ++routines[bounds.loop_depth];
      is_all_narrow &= instruction.kind == Kind::kVoid || SizeOf(instruction.kind) < 4;
      has_64_bit_lanes |= instruction.result != lir::kNoReg &&
                          Is64Bit(item.type(instruction.result)) &&
                          analysis.stride(instruction.result) == lir::kVarying;
    }
  }
  // The branch before each routine is often mispredicted. With several, that outweighs spilling.
  if (routines.back() > 1) return kLanesPerVector * std::min(most_vectors, 2);
  if (deepest == 0) return kLanesPerVector * (has_64_bit_lanes ? 1 : is_all_narrow ? 4 : 2);
  const int vectors = std::min(most_vectors, VectorsInFlight(item, analysis, deepest));
  if (!has_64_bit_lanes) return kLanesPerVector * vectors;
  return kLanesPerVector * (in_loops <= kShortLoop ? std::min(vectors, 2) : 1);
}

// Refilled lanes are mostly busy, but what is outside the loop runs more often, for fewer of them.
lir::Refill ChooseRefill(const lir::LaneAnalysis& fast, double fast_cost, int lanes) {
  constexpr double kBusyShare = 0.85;
  const std::vector<lir::LoopBounds> loops = fast.FindUnevenLoops();
  if (loops.size() != 1) return {};
  const auto [header, latch] = loops.front();
  const lir::LaneAnalysis refilled(fast.item(), /*has_lanes=*/true, /*speculate=*/false, header);
  if (!refilled.succeeded()) return {};
  const double cost = 2 * CostInLanes(refilled, 1, fast.first_exit() - 1, /*is_fast_body=*/false) -
                      CostInLanes(refilled, header, latch, /*is_fast_body=*/false);
  const auto sparse_lanes = static_cast<int>(lanes * kBusyShare * fast_cost / cost);
  return sparse_lanes > lanes / 4 ? lir::Refill{header, sparse_lanes} : lir::Refill{};
}

int FitToRow(int lanes, int32_t row_length) {
  while (lanes > kLanesPerVector && row_length % lanes > row_length / 4) lanes /= 2;
  return lanes;
}

// Most loops start near 0. Not positive if there is no telling.
int32_t LikelyTrips(const lir::Function& item, const lir::InnerLoop& loop) {
  const lir::Register& bound = item.registers[loop.bound];
  return bound.is_constant ? bound.value.i32() : bound.likely_value;
}

// Sets the loop's lanes, and returns the cost of a trip in them, as a share of its cost without.
double PlanInnerLoop(const lir::Function& item, lir::InnerLoop& loop) {
  const auto analysis = lir::LaneAnalysis::OfFastBody(loop.iteration);
  const std::vector<uint32_t> row_walks = lir::RowWalks(loop.iteration, analysis).accesses;
  const int32_t trips = LikelyTrips(item, loop);
  loop.lanes = trips > 0 ? FitToRow(CountWorthRunning(loop.iteration, analysis, row_walks), trips)
                         : kLanesPerVector;
  const double cost =
      CostInLanes(analysis, 1, analysis.first_exit() - 1, /*is_fast_body=*/true, row_walks);
  // A dry run does no more than the rest.
  return (loop.dry_run ? 2 : 1) * cost / CostAlone(analysis);
}

double CostWithInnerLanes(const lir::LaneAnalysis& side_by_side) {
  constexpr double kTypicalRest = 0.125;  // The share of trips that fill no vector.
  const lir::Function& item = side_by_side.item();
  std::vector<double> shares(item.blocks.size(), 1);
  for (lir::InnerLoop& loop : lir::FindLoopsForLanes(item)) {
    const double in_lanes = std::min(PlanInnerLoop(item, loop), 1.0);
    const int32_t trips = LikelyTrips(item, loop);
    const double rest = trips > 0 ? static_cast<double>(trips % loop.lanes) / trips : kTypicalRest;
    std::fill(&shares[loop.header], &shares[loop.latch] + 1, rest + (1 - rest) * in_lanes);
  }
  return CostAlone(side_by_side, shares);
}

}  // namespace

std::vector<lir::InnerLoop> PlanInnerLoops(const lir::Function& item) {
  std::vector<lir::InnerLoop> loops;
  for (lir::InnerLoop& loop : lir::FindLoopsForLanes(item)) {
    if (PlanInnerLoop(item, loop) < 1) loops.push_back(std::move(loop));
  }
  return loops;
}

lir::LanePlan PlanLanes(const lir::Function& item, int32_t row_length) {
  const auto analysis = lir::LaneAnalysis::OfFastBody(item);
  if (!analysis.succeeded()) return {};
  const bool has_fast_body = analysis.has_fast_body();
  const std::vector<uint32_t> row_walks =
      has_fast_body ? lir::RowWalks(item, analysis).accesses : std::vector<uint32_t>();
  const double cost = CostInLanes(analysis, 1, analysis.first_exit() - 1, has_fast_body, row_walks);
  const double cost_alone = CostWithInnerLanes(analysis);
  if (cost >= cost_alone) return {};
  const int lanes = FitToRow(CountWorthRunning(item, analysis, row_walks), row_length);
  if (!has_fast_body) return {lanes};

  // The general body's vectors are seldom full.
  constexpr double kFullness = 0.75;
  const lir::LaneAnalysis general(item, /*has_lanes=*/true, /*speculate=*/false);
  const bool are_masks_worth_it =
      general.succeeded() && CostInLanes(general, 1, general.first_exit() - 1,
                                         /*is_fast_body=*/false) < kFullness * cost_alone;
  return {lanes, are_masks_worth_it ? kLanesPerVector : 1, ChooseRefill(analysis, cost, lanes)};
}

}  // namespace sunda::amd64
