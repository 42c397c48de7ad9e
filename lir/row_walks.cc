#include "lir/row_walks.h"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

namespace sunda::lir {
namespace {

constexpr size_t kMaxInstructions = 48;

// Whether it can change places with the body's other accesses.
bool CanJoinOtherTrips(const Instruction& access, std::span<const Instruction> body) {
  return std::ranges::all_of(body, [&](const Instruction& other) {
    return &other == &access || other.kind == Kind::kVoid || Commute(access, other);
  });
}

}  // namespace

RowWalks::RowWalks(const Function& item, const LaneAnalysis& analysis) {
  for (StraightLoop& loop : FindStraightLoops(item, kMaxInstructions)) {
    if (!analysis.waiting(loop.latch).empty()) continue;
    const std::span<const Instruction> body = CodeOf(item, loop.latch, loop.latch);
    const size_t before = accesses.size();
    for (uint32_t i = 0; i < loop.advances.size(); ++i) {
      const Instruction& access = body[i];
      if (loop.advances[i] != 1 || !access.is_plain_access()) continue;
      const Stride index = analysis.stride(access.in[1], loop.latch);
      const bool has_own_row = analysis.stride(access.in[0], loop.latch) != 0 ||
                               index == kVarying || std::abs(index) >= kTrips;
      if (has_own_row && CanJoinOtherTrips(access, body)) {
        accesses.push_back(item.blocks[loop.latch].begin + i);
      }
    }
    if (accesses.size() > before) loops.push_back(std::move(loop));
  }
}

}  // namespace sunda::lir
