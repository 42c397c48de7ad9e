#include "phases/loops/dependences.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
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

// The bytes from `low` up to `high`, as i64 offsets from the elements of some array. An address
// would not do, since arrays can move.
struct Bytes {
  NodeId low, high;
};

NodeId Intersects(Builder& b, Bytes one, Bytes other) {
  const NodeId starts_before = b.Compare(Op::kLt, one.low, other.high);
  return b.Binary(Op::kAnd, starts_before, b.Compare(Op::kLt, other.low, one.high));
}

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

Dependences::Dependences(const Inductions& loop) : loop_(loop), graph_(loop.graph()) {
  if (!loop.counted() || !FindPairs()) max_lanes_ = 1;
}

bool Dependences::FindPairs() {
  std::vector<NodeId> accesses;
  std::vector<NodeId> stores;
  for (NodeId id = loop_.begin(); id < loop_.end(); ++id) {
    const Node& node = graph_[id];
    if (InfoOf(node.op).payload != Payload::kAccess && !Has(node.op, kEffect)) continue;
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
  const Node& earlier = graph_[pair.earlier];
  const Node& later = graph_[pair.later];
  for (const Node* access : {&earlier, &later}) {
    const std::optional<int64_t> step = loop_.ConstantStep(access->in[1]);
    if (!loop_.IsInvariant(access->in[0]) || !step || std::abs(*step) > kMaxStep) return false;
  }
  const std::optional<int64_t> distance = ConstantDistance(graph_, pair.earlier, pair.later);
  if (!distance) {
    pairs_.push_back(pair);
    return true;
  }
  const int64_t step = *loop_.ConstantStep(later.in[1]);
  if (step == 0) return *distance != 0;
  if (*distance % step == 0 && *distance / step > 0) {
    max_lanes_ = static_cast<int>(std::min<int64_t>(max_lanes_, *distance / step));
  }
  return true;
}

NodeId Dependences::EmitOverlapTest(Builder& b, NodeMap map, NodeId counter_now, int lanes) const {
  if (lanes > max_lanes_ || pairs_.empty()) return b.Bool(lanes > max_lanes_);
  const auto widen = [&](NodeId id) { return b.Floating(Op::kConvert, Type::kI64, id); };
  const auto add = [&](NodeId x, NodeId y) { return b.Binary(Op::kAdd, x, y); };
  const auto times = [&](NodeId x, int64_t factor) {
    return b.Binary(Op::kMul, x, b.Integer(b.type(x), factor));
  };
  NodeId overlaps = b.Bool(false);
  const auto or_else = [&](NodeId condition) { overlaps = b.Binary(Op::kOr, overlaps, condition); };

  const CountedLoop& counted = *loop_.counted();
  const NodeId bound = map(counted.bound);
  // The counter would wrap there, and go on beyond what is tested.
  if (counted.is_inclusive) or_else(b.Compare(Op::kEq, bound, b.I32(INT32_MAX)));
  const NodeId trips_made = b.Binary(Op::kSub, counter_now, map(counted.initial));
  const NodeId to_bound = b.Binary(Op::kSub, widen(bound), widen(counter_now));
  const NodeId last_trip = add(to_bound, b.I64(counted.is_inclusive ? 0 : -1));

  // What an access touches in some trips, which are counted from now.
  const auto touched = [&](const Node& access, NodeId origin, NodeId from, NodeId to) {
    const int64_t step = *loop_.ConstantStep(access.in[1]);
    const NodeId first = loop_.EmitFirst(b, access.in[1], map);
    const NodeId now = widen(add(first, times(trips_made, step)));
    // An index that wrapped on the way, in trips that skip the access, would be far from this.
    const NodeId last = add(now, times(last_trip, step));
    if (step > 0) or_else(b.Compare(Op::kLt, b.I64(INT32_MAX), last));
    if (step < 0) or_else(b.Compare(Op::kLt, last, b.I64(INT32_MIN)));

    const int size = SizeOf(access.access().kind);
    const auto offset = [&](NodeId trip) {
      return add(origin, times(add(now, times(trip, step)), size));
    };
    const NodeId low = offset(step < 0 ? to : from);
    return Bytes{low, add(offset(step < 0 ? from : to), b.I64(size))};
  };
  const auto byte_step = [&](const Node& access) {
    return *loop_.ConstantStep(access.in[1]) * SizeOf(access.access().kind);
  };

  const NodeId zero = b.I64(0);
  const NodeId one = b.I64(1);
  const NodeId last_lane = b.I64(lanes - 1);
  for (const Pair pair : pairs_) {
    const Node& earlier = graph_[pair.earlier];
    const Node& later = graph_[pair.later];
    const NodeId array = map(earlier.in[0]);
    const NodeId other = map(later.in[0]);
    const NodeId distance =
        array == other ? zero : b.Floating(Op::kDistance, Type::kI64, array, other);
    // Two that keep their distance meet in the first vector if they do in any.
    const bool in_step = byte_step(earlier) == byte_step(later);
    const Bytes passed = touched(earlier, zero, one, in_step ? last_lane : last_trip);
    or_else(Intersects(b, passed, touched(later, distance, zero, in_step ? zero : last_trip)));
  }
  return overlaps;
}

}  // namespace sunda
