#include "phases/vector/plan.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

#include "graph/fold.h"
#include "phases/vector/cost_model.h"
#include "phases/vector/divergence.h"
#include "phases/vector/inner_loops.h"
#include "phases/vector/item_loop.h"
#include "phases/vector/row_walks.h"

namespace sunda {
namespace {

constexpr int kMostVectors = 4;
// Each costs time in proportion to the whole graph.
constexpr int kMaxLoopsExamined = 16;

// Whether it is an access for which each lane is likely to have a cache line of its own.
bool IsLineApart(const Divergence& body, NodeId id, BlockId block, const RowWalks& walks) {
  constexpr int kLineBytes = 64;
  const Node& access = body.scope().graph[id];
  if (body.stride(access.in[0], block) != 0) return true;
  const Stride index = body.stride(access.in[1], block);
  if (index == kVarying) return walks.contains(id);
  return std::abs(index) * SizeOf(access.access().kind) > kLineBytes;
}

// What decides how many vectors are worth having in flight.
struct Demands {
  Demands(const Divergence& body, const RowWalks& walks) {
    const Scope& scope = body.scope();
    for (BlockId block = scope.first(); block <= scope.last(); ++block) {
      deepest = std::max(deepest, scope.DepthOf(block));
    }
    for (BlockId block = scope.first(); block <= scope.last(); ++block) Add(body, block, walks);
  }

  void Add(const Divergence& body, BlockId block, const RowWalks& walks) {
    const Scope& scope = body.scope();
    const uint32_t depth = scope.DepthOf(block);
    std::optional<int> phi_registers;
    for (const NodeId id : scope.schedule.nodes(block)) {
      const Node& node = scope.graph[id];
      if (body.is_invariant(id) || node.op == Op::kFrameState) continue;
      const int registers = body.stride(id) != kVarying ? 0 : Is64Bit(node.type) ? 2 : 1;
      // Ints are divided as doubles.
      const bool is_division =
          (node.op == Op::kDiv || node.op == Op::kRem) && node.type == Type::kI32;
      has_64_bit_lanes |= registers == 2 || (registers == 1 && is_division && depth > 0);
      ++nodes;
      if (depth > 0) ++nodes_in_loops;
      if (node.op == Op::kPhi) phi_registers = phi_registers.value_or(0) + registers;
      if (node.op == Op::kOrRoutine && depth == deepest) ++routines;
      if (InfoOf(node.op).payload != Payload::kAccess) continue;
      const bool is_narrow = SizeOf(node.access().kind) < 4;
      is_all_narrow &= is_narrow;
      searches |= depth > 0 && node.op == Op::kLoad && !walks.contains(id) &&
                  body.stride(node.in[1], block) == kVarying && !body.waiting(block).empty();
      // Each lane that walks a row of its own is one more stream for the caches to follow.
      if (depth > 0 && IsLineApart(body, id, block, walks)) {
        most_vectors = std::min(most_vectors, is_narrow ? 2 : 1);
      }
    }
    if (!phi_registers || depth != deepest) return;
    // Where lanes leave one by one, also the mask and what they take with them.
    carried = std::max(carried, *phi_registers + (body.waiting(block).empty() ? 0 : 2));
  }

  uint32_t deepest = 0;
  uint32_t nodes = 0;
  uint32_t nodes_in_loops = 0;
  int carried = 0;   // In registers for each vector, from trip to trip of an innermost loop.
  int routines = 0;  // In those loops.
  int most_vectors = kMostVectors;
  bool has_64_bit_lanes = false;
  bool is_all_narrow = true;
  bool searches = false;  // A loop that lanes leave one by one has a gather.
};

int VectorsWorthRunning(const Demands& demands, const VectorUnit& unit) {
  // Several copies of a longer body would outgrow the instruction cache.
  constexpr uint32_t kLongBody = 1500;
  if (demands.nodes > kLongBody) return 1;
  // A longer loop on 64-bit values has enough to do at once, and no registers to spare.
  constexpr uint32_t kShortLoop = 24;
  // The branch before each routine is often mispredicted. With several, that outweighs spilling.
  if (demands.routines > 1) return std::min(demands.most_vectors, 2);
  if (demands.deepest == 0) return demands.has_64_bit_lanes ? 1 : demands.is_all_narrow ? 4 : 2;
  // Each trip waits for a load, which spills do not delay.
  constexpr int kLoadsInFlight = 32;
  if (demands.searches) return std::min(demands.most_vectors, kLoadsInFlight / unit.lanes());
  // The other registers are for invariants and for what a trip works out.
  const int room = std::max(unit.registers * 5 / 8 / std::max(demands.carried, 1), 1);
  const int vectors =
      std::min(demands.most_vectors, static_cast<int>(std::bit_floor(static_cast<unsigned>(room))));
  if (!demands.has_64_bit_lanes) return vectors;
  return demands.nodes_in_loops <= kShortLoop ? std::min(vectors, 2) : 1;
}

class Planner {
 public:
  Planner(const StructuredGraph& graph, const Schedule& schedule, Compilation& compilation)
      : graph_(graph),
        schedule_(schedule),
        compilation_(compilation),
        unit_(*compilation.vector_unit) {}

  LanePlan Plan() {
    PlanLoops();
    if (compilation_.dimensions > 0) PlanItems();
    return std::move(plan_);
  }

 private:
  int LanesFor(const Divergence& body, const RowWalks& walks, int32_t trips) const {
    int lanes = std::min(unit_.lanes() * VectorsWorthRunning({body, walks}, unit_), kMaxLanes);
    while (lanes > unit_.fewest_lanes && trips % lanes > trips / 4) lanes /= 2;
    return lanes;
  }

  // Most loops start near 0. Not positive if there is no telling.
  int32_t LikelyTrips(NodeId bound) {
    if (IsConstant(graph_, bound)) return graph_[bound].value().i32();
    PrologueBuilder& prologue = compilation_.prologue;
    LaunchInvariants invariants(graph_, prologue);
    if (prologue.sample_heap() == nullptr || !invariants.contains(bound)) return 0;
    return prologue.SampleValue(invariants.StepOf(bound)).i32();
  }

  int32_t LikelySpan() {
    if (!compilation_.row_length || compilation_.likely_span == INT32_MAX) {
      return compilation_.likely_span;
    }
    return std::min(compilation_.likely_span,
                    compilation_.prologue.SampleValue(*compilation_.row_length).i32());
  }

  void PlanLoops() {
    int examined = 0;
    for (BlockId header = 0; header < graph_.block_count(); ++header) {
      if (!InnerLoop::MayQualify(graph_, schedule_, header)) continue;
      if (++examined > kMaxLoopsExamined) return;
      const InnerLoop loop(graph_, schedule_, header, compilation_.program);
      if (loop.qualifies() && PlanLoop(loop)) header = graph_.block(header).latch;
    }
  }

  bool PlanLoop(const InnerLoop& loop) {
    constexpr double kTypicalRemainder = 0.125;  // The share of trips that fill no vector.
    const Divergence& body = loop.body();
    const Scope& scope = body.scope();
    const RowWalks walks(body);
    const int32_t trips = LikelyTrips(loop.bound());
    const int lanes = std::min(trips > 0 ? LanesFor(body, walks, trips) : unit_.lanes(),
                               static_cast<int>(std::bit_floor<unsigned>(loop.max_lanes())));
    const double alone = CostAlone(body, unit_);
    // A dry run does no more than the rest.
    const double share = (loop.has_dry_run() ? 2 : 1) * CostInLanes(body, unit_, walks) / alone;
    if (lanes < unit_.fewest_lanes || share >= 1) return false;

    // On average a remainder fills half of the lanes.
    const std::optional<Divergence> masked = loop.MaskedBody();
    const bool masks_remainder = masked && 2 * CostInLanes(*masked, unit_) < alone;
    plan_.loops.push_back({scope.header, lanes, masks_remainder});
    plan_.row_walks.insert(plan_.row_walks.end(), walks.loops.begin(), walks.loops.end());
    const double rest = trips > 0 ? static_cast<double>(trips % lanes) / trips : kTypicalRemainder;
    shares_.resize(graph_.block_count(), 1);
    std::fill(&shares_[scope.first()], &shares_[scope.last()] + 1, rest + (1 - rest) * share);
    return true;
  }

  void PlanItems() {
    const Scope scope = ScopeOfItems(graph_, schedule_, compilation_);
    const Divergence unmasked(scope, BodySort::kUnmasked);
    if (!unmasked.succeeded()) return;
    const Divergence masked(scope, BodySort::kMasked);
    const bool is_unmasked = unmasked.has_body();
    if (!is_unmasked && !masked.succeeded()) return;
    const Divergence& main = is_unmasked ? unmasked : masked;
    RowWalks walks = is_unmasked ? RowWalks(unmasked) : RowWalks();
    const double cost = CostInLanes(main, unit_, walks);
    const double alone = CostAlone(unmasked, unit_, shares_);
    if (cost >= alone) return;

    const int lanes = LanesFor(main, walks, LikelySpan());
    plan_ = {.items = {lanes}, .row_walks = std::move(walks.loops)};
    if (!is_unmasked) return;
    constexpr double kFullness = 0.75;  // Of the vectors of a remainder.
    if (masked.succeeded() && CostInLanes(masked, unit_) < kFullness * alone) {
      plan_.items.remainder_lanes = std::min(lanes, unit_.lanes());
    }
    plan_.items.sparse_lanes = SparseLanes(unmasked, cost, lanes);
  }

  // Refilled lanes are mostly busy, but what is outside the loop runs more often, for fewer of
  // them.
  int SparseLanes(const Divergence& unmasked, double unmasked_cost, int lanes) const {
    constexpr double kBusyShare = 0.85;
    const std::vector<BlockId> loops = unmasked.FindUnevenLoops();
    if (loops.size() != 1) return 0;
    const BlockId header = loops.front();
    const Divergence refilling(unmasked.scope(), BodySort::kRefilling, header);
    if (!refilling.succeeded()) return 0;
    const double cost = 2 * CostInLanes(refilling, unit_) -
                        CostInLanes(refilling, unit_, header, graph_.block(header).latch);
    const auto sparse_lanes = static_cast<int>(lanes * kBusyShare * unmasked_cost / cost);
    return sparse_lanes > lanes / 4 ? sparse_lanes : 0;
  }

  const StructuredGraph& graph_;
  const Schedule& schedule_;
  Compilation& compilation_;
  const VectorUnit& unit_;
  LanePlan plan_;
  std::vector<double> shares_;  // By block: what is left of its cost, with lanes along loops.
};

}  // namespace

LanePlan PlanLanes(const StructuredGraph& graph, const Schedule& schedule,
                   Compilation& compilation) {
  return Planner(graph, schedule, compilation).Plan();
}

}  // namespace sunda
