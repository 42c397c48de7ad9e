#include "phases/loops/dependences.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "graph/fold.h"

namespace sunda {
namespace {

constexpr size_t kMaxStores = 64;  // Each is compared with every access.
constexpr size_t kMaxPairs = 64;
// In elements. A vector's worth of such steps cannot wrap round, nor a loop's worth overflow an
// i64.
constexpr int64_t kMaxStep = 1 << 20;

WithConstant Split(const StructuredGraph& graph, NodeId index) {
  if (const auto constant = IntegerConstant(graph, index)) return {kNoNode, *constant};
  return MatchWithConstant(graph, index, Op::kAdd).value_or(WithConstant{index, 0});
}

// Writes the condition that some accesses meet, in the trips from `counter_now` on. It works with
// offsets from the elements of an array. Addresses would not do, since arrays can move.
class OverlapTest {
 public:
  struct Trips {
    NodeId first, last;  // Counted from now, as i64s.
  };

  OverlapTest(Builder& b, const Inductions& loop, NodeMap map, NodeId counter_now)
      : b_(b), loop_(loop), map_(map), holds_(b.Bool(false)) {
    const CountedLoop& counted = *loop.counted();
    const NodeId bound = map(counted.bound);
    // The counter would wrap there, and go on beyond what is tested.
    if (counted.is_inclusive) OrElse(b.Compare(Op::kEq, bound, b.I32(INT32_MAX)));
    trips_made_ = b.Binary(Op::kSub, counter_now, map(counted.initial));
    const NodeId wide_bound = Widen(bound);
    const NodeId to_bound = b.Binary(Op::kSub, wide_bound, Widen(counter_now));
    last_trip_ = Add(to_bound, b.I64(counted.is_inclusive ? 0 : -1));
  }

  NodeId holds() const { return holds_; }
  NodeId last_trip() const { return last_trip_; }

  void OrIfTheyMeet(const Node& one, Trips its_trips, const Node& other, Trips other_trips) {
    const NodeId array = map_(one.in[0]);
    const NodeId other_array = map_(other.in[0]);
    const NodeId zero = b_.I64(0);
    const NodeId distance =
        array == other_array ? zero : b_.Floating(Op::kDistance, Type::kI64, array, other_array);
    const auto [low, high] = BytesTouched(one, zero, its_trips);
    const auto [other_low, other_high] = BytesTouched(other, distance, other_trips);
    const NodeId starts_before = b_.Compare(Op::kLt, low, other_high);
    OrElse(b_.Binary(Op::kAnd, starts_before, b_.Compare(Op::kLt, other_low, high)));
  }

 private:
  NodeId Widen(NodeId x) { return b_.Floating(Op::kConvert, Type::kI64, x); }
  NodeId Add(NodeId x, NodeId y) { return b_.Binary(Op::kAdd, x, y); }
  NodeId Times(NodeId x, int64_t n) { return b_.Binary(Op::kMul, x, b_.Integer(b_.type(x), n)); }
  void OrElse(NodeId condition) { holds_ = b_.Binary(Op::kOr, holds_, condition); }

  // The first, and the one after the last.
  std::pair<NodeId, NodeId> BytesTouched(const Node& access, NodeId origin, Trips trips) {
    const int64_t step = *loop_.ConstantStep(access.in[1]);
    const NodeId first = loop_.EmitFirst(b_, access.in[1], map_);
    const NodeId now = Widen(Add(first, Times(trips_made_, step)));
    // An index that wrapped on the way, in trips that skip the access, would be far from this.
    const NodeId last = Add(now, Times(last_trip_, step));
    if (step > 0) OrElse(b_.Compare(Op::kLt, b_.I64(INT32_MAX), last));
    if (step < 0) OrElse(b_.Compare(Op::kLt, last, b_.I64(INT32_MIN)));

    const int size = SizeOf(access.access().kind);
    const auto offset = [&](NodeId trip) {
      return Add(origin, Times(Add(now, Times(trip, step)), size));
    };
    const NodeId low = offset(step < 0 ? trips.last : trips.first);
    const NodeId high = offset(step < 0 ? trips.first : trips.last);
    return {low, Add(high, b_.I64(size))};
  }

  Builder& b_;
  const Inductions& loop_;
  const NodeMap map_;
  NodeId holds_;
  NodeId trips_made_;
  NodeId last_trip_;
};

}  // namespace

bool IsPlainAccess(const Node& node) {
  return InfoOf(node.op).payload == Payload::kAccess && !IsAtomic(node.op) &&
         node.access().order == Order::kPlain;
}

bool Commute(const StructuredGraph& graph, NodeId one, NodeId other) {
  const Node& a = graph[one];
  const Node& b = graph[other];
  if (!IsPlainAccess(a) || !IsPlainAccess(b)) return false;
  const int stores = (Has(a.op, kEffect) ? 1 : 0) + (Has(b.op, kEffect) ? 1 : 0);
  // A field may be read before it is sure that the object has it, and is then other bytes.
  const bool may_stray = stores == 1 && graph[graph.inputs(one)[0]].op == Op::kHeapBase &&
                         graph[graph.inputs(other)[0]].op == Op::kHeapBase;
  return stores == 0 || (a.access().alias_class != b.access().alias_class && !may_stray);
}

std::optional<int64_t> ConstantDistance(const StructuredGraph& graph, NodeId from, NodeId to) {
  const WithConstant start = Split(graph, graph.inputs(from)[1]);
  const WithConstant end = Split(graph, graph.inputs(to)[1]);
  if (graph.inputs(from)[0] != graph.inputs(to)[0] || start.input != end.input ||
      SizeOf(graph[from].access().kind) != SizeOf(graph[to].access().kind)) {
    return std::nullopt;
  }
  return static_cast<int32_t>(end.constant - start.constant);
}

bool HasKnownRange(const Inductions& loop, NodeId access) {
  const Node& node = loop.graph()[access];
  const std::optional<int64_t> step = loop.ConstantStep(node.in[1]);
  return loop.counted() && loop.IsInvariant(node.in[0]) && step && std::abs(*step) <= kMaxStep;
}

NodeId EmitLocationTest(Builder& b, const Inductions& loop, NodeMap map, NodeId access,
                        std::span<const NodeId> others) {
  OverlapTest test(b, loop, map, map(loop.counted()->initial));
  const OverlapTest::Trips all = {b.I64(0), test.last_trip()};
  for (const NodeId other : others) {
    test.OrIfTheyMeet(loop.graph()[access], all, loop.graph()[other], all);
  }
  return test.holds();
}

Dependences::Dependences(const Inductions& loop, absl::FunctionRef<bool(NodeId)> is_live)
    : loop_(loop), graph_(loop.graph()) {
  if (!loop.counted() || !FindPairs(is_live)) max_lanes_ = 1;
}

bool Dependences::FindPairs(absl::FunctionRef<bool(NodeId)> is_live) {
  std::vector<NodeId> accesses;
  std::vector<NodeId> stores;
  for (NodeId id = loop_.begin(); id < loop_.end(); ++id) {
    const Node& node = graph_[id];
    if (InfoOf(node.op).payload != Payload::kAccess && !Has(node.op, kEffect)) continue;
    if (!is_live(id)) continue;
    if (!IsPlainAccess(node) || IsMaskedAccess(node.op) || stores.size() > kMaxStores) return false;
    if (node.op == Op::kStore) stores.push_back(id);
    if (node.op == Op::kStore && IsInInnerLoop(id) && !Add({id, id})) return false;
    for (const NodeId earlier : node.op == Op::kStore ? accesses : stores) {
      if (Commute(graph_, earlier, id)) continue;
      if (!Add({earlier, id})) return false;
      // The next trip of an inner loop makes the first access after the second.
      if (IsInInnerLoop(earlier) && IsInInnerLoop(id) && !Add({id, earlier})) return false;
    }
    accesses.push_back(id);
  }
  return pairs_.size() <= kMaxPairs;
}

bool Dependences::IsInInnerLoop(NodeId access) const {
  return graph_.block(graph_[access].block).loop != loop_.header();
}

// Returns false if nothing can tell whether they meet.
bool Dependences::Add(Pair pair) {
  if (!HasKnownRange(loop_, pair.earlier) || !HasKnownRange(loop_, pair.later)) return false;
  const std::optional<int64_t> distance = ConstantDistance(graph_, pair.earlier, pair.later);
  if (!distance) {
    pairs_.push_back(pair);
    return true;
  }
  const int64_t step = *loop_.ConstantStep(graph_[pair.later].in[1]);
  if (step == 0) return *distance != 0;
  if (*distance % step == 0 && *distance / step > 0) {
    max_lanes_ = static_cast<int>(std::min<int64_t>(max_lanes_, *distance / step));
  }
  return true;
}

NodeId Dependences::EmitOverlapTest(Builder& b, NodeMap map, NodeId counter_now, int lanes) const {
  if (lanes > max_lanes_ || pairs_.empty()) return b.Bool(lanes > max_lanes_);
  const auto byte_step = [&](const Node& access) {
    return *loop_.ConstantStep(access.in[1]) * SizeOf(access.access().kind);
  };
  OverlapTest test(b, loop_, map, counter_now);
  const NodeId zero = b.I64(0);
  const NodeId one = b.I64(1);
  const NodeId last_lane = b.I64(lanes - 1);
  for (const Pair pair : pairs_) {
    const Node& earlier = graph_[pair.earlier];
    const Node& later = graph_[pair.later];
    // Two that keep their distance meet in the first vector if they do in any.
    if (byte_step(earlier) == byte_step(later)) {
      test.OrIfTheyMeet(earlier, {one, last_lane}, later, {zero, zero});
    } else {
      test.OrIfTheyMeet(earlier, {one, test.last_trip()}, later, {zero, test.last_trip()});
    }
  }
  return test.holds();
}

}  // namespace sunda
