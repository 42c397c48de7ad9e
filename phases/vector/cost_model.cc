#include "phases/vector/cost_model.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

namespace sunda {
namespace {

double FrequencyOf(const Scope& scope, BlockId block) {
  constexpr uint32_t kTripsLog2 = 4;
  return static_cast<double>(uint64_t{1} << kTripsLog2 * std::min(scope.DepthOf(block), 8U));
}

double ScalarCost(const Costs& costs, Op op) {
  switch (op) {
    case Op::kPhi:
    case Op::kGoto:
    case Op::kFrameState:
    case Op::kOffsetOf:
    case Op::kObjectAt: return 0;
    case Op::kMulHigh: return costs.high_product;
    case Op::kDiv:
    case Op::kRem:
    case Op::kSqrt: return costs.division;
    case Op::kFetchAdd: return costs.atomic;
    default: return costs.simple;
  }
}

// The cost of each node, for one vector of VectorUnit::lanes().
class VectorCosts {
 public:
  VectorCosts(const Divergence& body, const VectorUnit& unit, const RowWalks& walks)
      : body_(body), graph_(body.scope().graph), unit_(unit), costs_(unit.costs), walks_(walks) {}

  double Of(NodeId id, BlockId block) const {
    const Node& node = graph_[id];
    const Stride first = body_.stride(node.in[0], block);
    switch (node.op) {
      case Op::kLoad:
      case Op::kStore:
        return OfAccess(node, first, body_.stride(node.in[1], block), body_.IsFull(block),
                        walks_.contains(id));
      case Op::kFetchAdd: {
        const bool has_one_address = first == 0 && body_.stride(node.in[1], block) == 0;
        return costs_.atomic * (1 + (has_one_address ? 1 : unit_.lanes()));
      }
      case Op::kIf:
      case Op::kGuard: return first == 0 ? costs_.simple : costs_.mask_test;
      default: break;
    }
    if (ReadsImmutableMemory(node.op))
      return first == 0 ? costs_.simple : unit_.lanes() * costs_.gather;
    if (body_.stride(id) != kVarying) return ScalarCost(costs_, node.op);
    if (id == body_.scope().index) return costs_.rank;
    return OfArithmetic(node);
  }

 private:
  double OfArithmetic(const Node& node) const {
    const double scalar = ScalarCost(costs_, node.op);
    const bool is_long = node.type == Type::kI64;
    const double registers = Is64Bit(node.type) || Is64Bit(graph_[node.in[0]].type) ? 2 : 1;
    const auto fits_int = [&](NodeId id) {
      return graph_.stamp(id).low >= INT32_MIN && graph_.stamp(id).high <= INT32_MAX;
    };
    const bool is_lane_by_lane = node.op == Op::kDiv || node.op == Op::kRem ||
                                 (node.op == Op::kTruncate && !unit_.converts_longs);
    if (is_long && is_lane_by_lane) return unit_.lanes() * (scalar + costs_.lane_transfer);
    if (node.op == Op::kPopCount) {
      return registers * (is_long ? costs_.long_pop_count : costs_.int_pop_count);
    }
    if (is_long && node.op == Op::kMulHigh) return registers * costs_.long_high_product;
    if (is_long && node.op == Op::kMul && !(fits_int(node.in[0]) && fits_int(node.in[1]))) {
      return registers * costs_.long_product;
    }
    return registers * scalar;
  }

  double OfAccess(const Node& access, Stride base, Stride index, bool is_full,
                  bool walks_row) const {
    if (base == 0 && index == 0) return 2 * costs_.simple;
    return unit_.lanes() * OfLane(access, base, index, is_full, walks_row);
  }

  double OfLane(const Node& access, Stride base, Stride index, bool is_full, bool walks_row) const {
    const int size = SizeOf(access.access().kind);
    const bool is_load = access.op == Op::kLoad;
    const bool is_narrow = size < 4;
    if (walks_row && (is_load || !is_narrow)) return costs_.row_element * (size == 8 ? 2 : 1);
    if (base != 0) {
      return !is_full || (is_load && is_narrow) ? costs_.one_at_a_time : costs_.own_array;
    }
    if (index == 1 && (is_full || !is_narrow || unit_.masks_narrow_accesses)) {
      return costs_.consecutive;
    }
    if (!is_full || index == kVarying) {
      if (is_load) return is_narrow ? costs_.narrow_gather : costs_.gather;
      return is_full ? costs_.scatter : costs_.masked_scatter;
    }
    // The other channels of a pixel are likely to be accessed too.
    if (is_narrow && std::abs(index) * size <= 4) return costs_.channel;
    if (unit_.permutes && std::abs(index) <= 4) return costs_.channel * size;
    return is_load ? costs_.strided_load : costs_.strided_store;
  }

  const Divergence& body_;
  const StructuredGraph& graph_;
  const VectorUnit& unit_;
  const Costs& costs_;
  const RowWalks& walks_;
};

}  // namespace

double CostInLanes(const Divergence& body, const VectorUnit& unit, BlockId first, BlockId last,
                   const RowWalks& walks) {
  const Scope& scope = body.scope();
  const VectorCosts costs(body, unit, walks);
  double cost = 0;
  for (BlockId block = first; block <= last; ++block) {
    double own = 0;
    for (const NodeId id : scope.schedule.nodes(block)) {
      if (!body.is_invariant(id) && ScalarCost(unit.costs, scope.graph[id].op) != 0) {
        own += costs.Of(id, block);
      }
    }
    cost += FrequencyOf(scope, block) * own;
  }
  return cost / unit.lanes();
}

double CostAlone(const Divergence& side_by_side, const VectorUnit& unit,
                 std::span<const double> shares) {
  constexpr double kShareOfDivergentBlock = 0.6;  // Of the items, that run it.
  const Scope& scope = side_by_side.scope();
  const StructuredGraph& graph = scope.graph;
  double cost = 0;
  for (BlockId block = scope.first(); block <= scope.last(); ++block) {
    double own = 0;
    for (const NodeId id : scope.schedule.nodes(block)) {
      if (!side_by_side.is_invariant(id)) own += ScalarCost(unit.costs, graph[id].op);
    }
    const auto [first, second] = scope.successors(block);
    if (second != kNoBlock &&
        graph.block(std::max(first, second)).loop_depth == graph.block(block).loop_depth &&
        side_by_side.stride(graph.terminator(block).in[0], block) == kVarying) {
      own += unit.costs.misprediction;
    }
    if (!side_by_side.waiting(block).empty()) own *= kShareOfDivergentBlock;
    cost += FrequencyOf(scope, block) * own * (shares.empty() ? 1 : shares[block]);
  }
  return cost;
}

}  // namespace sunda
