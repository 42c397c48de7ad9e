#include "phases/loops/unroll.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "graph/loops.h"
#include "phases/copier.h"

namespace sunda {
namespace {

// The same way out of the loop, past a block that has nothing but invariants.
Edge PastEmptyBlock(const StructuredGraph& graph, BlockId header, Edge edge) {
  const BlockId id = graph.block(edge.from).successors[edge.successor];
  const Block& block = graph.block(id);
  for (NodeId node = block.begin; node < block.terminator(); ++node) {
    if (graph[node].block >= header) return edge;
  }
  const bool only_jumps = block.predecessor_count == 1 && graph.terminator(id).op == Op::kGoto &&
                          !graph.block(block.successors[0]).is_loop_header();
  return only_jumps ? Edge{id, 0} : edge;
}

// The block where all branches out of the loop meet at once, or kNoBlock.
BlockId CommonExit(const StructuredGraph& graph, BlockId header) {
  BlockId exit = kNoBlock;
  for (BlockId block = header; block < graph.block(header).latch; ++block) {
    for (const uint32_t way : {0U, 1U}) {
      const BlockId to = graph.block(block).successors[way];
      if (to == kNoBlock || graph.LoopContains(header, to)) continue;
      const Edge edge = PastEmptyBlock(graph, header, {block, way});
      const BlockId target = graph.block(edge.from).successors[edge.successor];
      if (exit != kNoBlock && exit != target) return kNoBlock;
      exit = target;
    }
  }
  return exit;
}

class Unroller final : public Copier {
 public:
  Unroller(const StructuredGraph& source, Builder& builder, std::span<const Unrolling> loops)
      : Copier(source, builder), loops_(loops) {}

 private:
  // The loop of several trips, while its body is written.
  struct Group {
    const Inductions& loop;
    Guards guards;
    BlockId common_exit;
    Label remainder;
    std::vector<NodeId> trip_start;  // The values of the Phis.
    // If Guards are predicates: the first, and whether all so far have passed.
    NodeId first_guard = kNoNode;
    NodeId passed = kNoNode;
    // While trips are side by side: the first one's copies of fixed nodes.
    std::optional<std::map<NodeId, NodeId>> first_copies;
  };

  bool EnterLoop(BlockId header) override {
    const auto found = std::ranges::lower_bound(loops_, header, {}, &Unrolling::header);
    if (found == loops_.end() || found->header != header) return true;
    if (found->trips == Unrolling::kAllTrips) {
      while (CopyIteration(header)) {
      }
      return false;
    }
    remainder_ = header;
    return WriteGroups(Inductions(source_, header), *found);
  }

  NodeId StateBeforeLoop(BlockId header) override {
    return header == remainder_ ? kNoNode : Copier::StateBeforeLoop(header);
  }

  // Returns whether the remaining trips are reached.
  bool WriteGroups(const Inductions& loop, const Unrolling& how) {
    const int trips = how.trips;
    const BlockId header = loop.header();
    const CountedLoop& counted = *loop.counted();
    const std::vector<NodeId> phis = CarriedPhis(header);
    b_.SetPosition(source_.terminator(header).position);
    const NodeId limit = EmitLimit(b_, Map(counted.bound), trips - (counted.is_inclusive ? 2 : 1));
    const BlockId new_header = b_.BeginLoop(MapAll(phis), Copier::StateBeforeLoop(header));
    MapToMerged(phis);
    for (const NodeId phi : phis) b_.Narrow(Map(phi), source_.stamp(phi));

    Group group{loop, how.guards, CommonExit(source_, header), b_.NewLabel(), MapAll(phis)};
    if (group.common_exit != kNoBlock) FindLiveOuts(loop, group.common_exit);
    const Label body = b_.NewLabel();
    b_.If(b_.Compare(Op::kLt, Map(counted.counter), limit), body, {}, group.remainder,
          group.trip_start);
    if (b_.Bind(body)) {
      group_ = &group;
      how.jammed == kNoBlock ? WriteTrips(phis, trips) : WriteJammedTrips(phis, trips, how.jammed);
      group_ = nullptr;
    }
    b_.EndLoop(new_header, MapAll(phis));

    if (!b_.Bind(group.remainder)) return false;
    MapToMerged(phis);
    ForgetLoopBody(header);
    return true;
  }

  void WriteTrips(std::span<const NodeId> phis, int trips) {
    const Inductions& loop = group_->loop;
    const BlockId header = loop.header();
    std::vector<std::pair<NodeId, NodeId>> stepping;  // Nodes, and their copies in the first trip.
    for (NodeId id = source_.end_of_phis(header); id < loop.end(); ++id) {
      if (is_live(id) && !loop.IsInvariant(id) && loop.ConstantStep(id)) {
        stepping.emplace_back(id, Map(id));
      }
    }
    for (int trip = 0; trip < trips; ++trip) {
      ForgetLoopBody(header);
      for (const auto [id, first] : stepping) {
        SetMapping(id, Stepped(first, *loop.ConstantStep(id), trip));
      }
      PassTest(loop);
      group_->trip_start = MapAll(phis);
      if (!CopyBody(header)) return;
    }
    if (group_->first_guard == kNoNode) return;
    const Node& guard = source_[group_->first_guard];
    b_.SetPosition(guard.position);
    b_.Fixed(Op::kGuard, Type::kVoid, {{group_->passed, Map(guard.in[1])}}, guard.payload);
  }

  void PassTest(const Inductions& loop) {
    const NodeId test = source_.terminator(loop.header()).in[0];
    SetMapping(test, b_.Bool(loop.counted()->stay.successor == 0));
  }

  // What comes before the inner loop for each trip, then that loop for all, then the rest for each.
  void WriteJammedTrips(std::span<const NodeId> phis, int trips, BlockId inner) {
    const Inductions& loop = group_->loop;
    const BlockId header = loop.header();
    const std::vector<NodeId> inner_phis = CarriedPhis(inner);
    std::vector<NodeId> values;  // Of `inner_phis`, for one trip after another.
    std::vector<std::map<NodeId, NodeId>> copies(trips);  // Of the fixed nodes before the body.
    group_->first_copies.emplace();
    for (int trip = 0; trip < trips; ++trip) {
      ForgetLoopBody(header);
      for (size_t i = 0; i < phis.size(); ++i) {
        const NodeId start = group_->trip_start[i];
        const std::optional<int64_t> step = loop.ConstantStep(phis[i]);
        if (step) SetMapping(phis[i], Stepped(start, *step, trip));
      }
      PassTest(loop);
      CopyContents(header);
      CopyBlocks(header + 1, inner - 1);
      if (!Bind(inner)) return;
      for (const NodeId phi : inner_phis) values.push_back(Map(phi));
      for (NodeId id = loop.begin(); id < source_.block(inner).end; ++id) {
        if (Has(source_[id].op, kFixed) && is_mapped(id)) copies[trip][id] = Map(id);
      }
    }

    const BlockId new_inner = b_.BeginLoop(values);
    const CountedLoop counted = *Inductions(source_, inner).counted();
    for (size_t i = 0; i < values.size(); ++i) {
      const size_t which = i % inner_phis.size();
      const NodeId phi = inner_phis[which];
      copies[i / inner_phis.size()][phi] = b_.merged(phi == counted.counter ? which : i);
      b_.Narrow(b_.merged(i), source_.stamp(phi));
    }
    const auto resume = [&](int trip, NodeId from) {
      ForgetLoopBody(header);
      for (const auto [id, copy] : copies[trip]) {
        if (id >= from) SetMapping(id, copy);
      }
    };
    const Label body = b_.NewLabel();
    const Label done = b_.NewLabel();
    resume(0, loop.begin());
    b_.If(MapIsEntered(inner), body, done);
    values.clear();
    for (int trip = 0; trip < trips && (trip > 0 || b_.Bind(body)); ++trip) {
      resume(trip, loop.begin());
      for (NodeId id = source_.block(inner).end; id < source_.block(inner + 1).terminator(); ++id) {
        if (!Has(source_[id].op, kFixed) || !is_live(id)) continue;
        b_.SetPosition(source_[id].position);
        SetMapping(id, CopySideBySide(id));
      }
      for (const NodeId phi : inner_phis) values.push_back(Map(source_[phi].in[1]));
    }
    b_.EndLoop(new_inner, values);
    group_->first_copies.reset();

    if (!b_.Bind(done)) return;
    for (int trip = 0; trip < trips; ++trip) {
      resume(trip, trip == 0 ? loop.begin() : source_.end_of_phis(header));
      Follow({inner, 1 - counted.stay.successor});
      CopyBlocks(inner + 2, source_.block(header).latch);
      if (!Bind(header)) return;
    }
  }

  // No trip has had an effect yet, so any of them can deoptimize to where the first one is.
  NodeId CopySideBySide(NodeId id) {
    const Node& node = source_[id];
    const auto [first, is_first] = group_->first_copies->try_emplace(id);
    if (node.op != Op::kGuard && node.op != Op::kLoad) return Copier::CopyFixed(id);
    const bool has_first_state = node.op == Op::kGuard && !is_first;
    const NodeId x = Map(node.in[0]);
    const NodeId y = has_first_state ? b_.graph()[first->second].in[1] : Map(node.in[1]);
    if (!is_first) {
      const Node& earlier = b_.graph()[first->second];
      if (earlier.block == b_.current_block() && earlier.in[0] == x && earlier.in[1] == y) {
        return first->second;
      }
    }
    const NodeId copy = b_.Fixed(node.op, node.type, {{x, y}}, node.payload);
    if (is_first) first->second = copy;
    return copy;
  }

  NodeId Stepped(NodeId first, int64_t step, int trips) {
    const Type type = b_.type(first);
    const NodeId each = b_.Integer(type, step);
    return b_.Binary(Op::kAdd, first, b_.Binary(Op::kMul, each, b_.Integer(type, trips)));
  }

  NodeId CopyFixed(NodeId id) override {
    if (group_ != nullptr && group_->first_copies) return CopySideBySide(id);
    if (group_ == nullptr || group_->guards == Guards::kCopied) return Copier::CopyFixed(id);
    const Node& node = source_[id];
    NodeId& passed = group_->passed;
    if (node.op == Op::kGuard) {
      group_->first_guard = std::min(group_->first_guard, id);
      passed = passed == kNoNode ? Map(node.in[0]) : b_.Binary(Op::kAnd, passed, Map(node.in[0]));
      return kNoNode;
    }
    if (node.op != Op::kLoad || passed == kNoNode ||
        (group_->guards == Guards::kPredicateCheckedLoads && id < group_->first_guard &&
         group_->loop.IsInvariant(node.in[0]) && group_->loop.ConstantStep(node.in[1]))) {
      return Copier::CopyFixed(id);
    }
    return b_.Fixed(Op::kMaskedLoad, node.type, {{Map(node.in[0]), Map(node.in[1]), passed}},
                    node.payload);
  }

  Jump JumpAlong(Edge edge) override {
    if (group_ == nullptr || source_.LoopContains(group_->loop.header(), TargetOf(edge))) {
      return Copier::JumpAlong(edge);
    }
    if (group_->common_exit == kNoBlock) return {group_->remainder, group_->trip_start};
    return Copier::JumpAlong(PastEmptyBlock(source_, group_->loop.header(), edge));
  }

  // What floats is computed again from these.
  void FindLiveOuts(const Inductions& loop, BlockId exit) {
    if (LeavesOnlyFromHeader(source_, loop.header())) return;
    for (NodeId id = loop.begin(); id < loop.end(); ++id) {
      const Node& node = source_[id];
      if (Has(node.op, kFixed) && node.type != Type::kVoid && is_live(id) &&
          source_.Dominates(node.block, exit)) {
        live_outs_[exit].push_back(id);
      }
    }
  }

  void Carry(Edge edge, std::vector<NodeId>& values) override {
    const auto found = live_outs_.find(TargetOf(edge));
    if (found == live_outs_.end()) return;
    for (const NodeId id : found->second) values.push_back(Map(id));
  }

  void EnterBlock(BlockId block) override {
    const auto found = live_outs_.find(block);
    if (found == live_outs_.end()) return;
    ForgetLoopBody(source_.block(source_[found->second[0]].block).loop);
    for (size_t i = 0; i < found->second.size(); ++i) SetMapping(found->second[i], carried()[i]);
  }

  const std::span<const Unrolling> loops_;
  Group* group_ = nullptr;
  BlockId remainder_ = kNoBlock;
  std::map<BlockId, std::vector<NodeId>> live_outs_;  // By a loop's common exit: its fixed values.
};

}  // namespace

bool IsInnermost(const StructuredGraph& graph, BlockId header) {
  for (BlockId block = header; block <= graph.block(header).latch; ++block) {
    if (graph.block(block).loop != header) return false;
  }
  return true;
}

uint32_t WorkPerTrip(const Inductions& loop) {
  uint32_t work = 0;
  for (NodeId id = loop.begin(); id < loop.end(); ++id) {
    if (!loop.IsInvariant(id) && loop.graph()[id].op != Op::kFrameState) ++work;
  }
  return work;
}

bool CanUnroll(const Inductions& loop) {
  const StructuredGraph& graph = loop.graph();
  if (!loop.counted() || !IsInnermost(graph, loop.header())) return false;
  const bool restarts_trips = CommonExit(graph, loop.header()) == kNoBlock;
  bool has_effect = false;
  for (NodeId id = loop.begin(); id < loop.end(); ++id) {
    const Node& node = graph[id];
    has_effect |= Has(node.op, kEffect);
    if (!Has(node.op, kTerminator) || node.op == Op::kDeoptimize || node.block == loop.header()) {
      continue;
    }
    if (node.op != Op::kGoto && node.op != Op::kIf) return false;
    if (restarts_trips && has_effect && LeavesLoop(graph, loop.header(), node.block)) return false;
  }
  return true;
}

StructuredGraph Unroll(const StructuredGraph& graph, std::span<const Unrolling> loops) {
  return CopyWith<Unroller>(graph, loops);
}

}  // namespace sunda
