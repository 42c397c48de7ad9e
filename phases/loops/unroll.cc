#include "phases/loops/unroll.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "graph/loops.h"
#include "phases/copier.h"

namespace sunda {
namespace {

class Unroller final : public Copier {
 public:
  Unroller(const StructuredGraph& source, Builder& builder, std::span<const Unrolling> loops)
      : Copier(source, builder), loops_(loops) {}

 private:
  // The loop of several trips, while its body is written.
  struct Group {
    const Inductions& loop;
    Label remainder;
    std::vector<NodeId> trip_start;  // The values of the Phis.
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
    return WriteGroups(Inductions(source_, header), found->trips);
  }

  NodeId StateBeforeLoop(BlockId header) override {
    return header == remainder_ ? kNoNode : Copier::StateBeforeLoop(header);
  }

  // Returns whether the remaining trips are reached.
  bool WriteGroups(const Inductions& loop, int trips) {
    const BlockId header = loop.header();
    const CountedLoop& counted = *loop.counted();
    const std::vector<NodeId> phis = CarriedPhis(header);
    b_.SetPosition(source_.terminator(header).position);
    const NodeId limit = EmitLimit(b_, Map(counted.bound), trips - (counted.is_inclusive ? 2 : 1));
    const BlockId new_header = b_.BeginLoop(MapAll(phis), Copier::StateBeforeLoop(header));
    MapToMerged(phis);
    for (const NodeId phi : phis) b_.Narrow(Map(phi), source_.stamp(phi));

    Group group{loop, b_.NewLabel(), MapAll(phis)};
    const Label body = b_.NewLabel();
    b_.If(b_.Compare(Op::kLt, Map(counted.counter), limit), body, {}, group.remainder,
          group.trip_start);
    if (b_.Bind(body)) {
      group_ = &group;
      WriteTrips(phis, trips);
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
        const NodeId step = b_.Integer(source_[id].type, *loop.ConstantStep(id));
        const NodeId offset = b_.Binary(Op::kMul, step, b_.Integer(source_[id].type, trip));
        SetMapping(id, b_.Binary(Op::kAdd, first, offset));
      }
      SetMapping(source_.terminator(header).in[0], b_.Bool(loop.counted()->stay.successor == 0));
      group_->trip_start = MapAll(phis);
      if (!CopyBody(header)) return;
    }
  }

  Jump JumpAlong(Edge edge) override {
    if (group_ == nullptr || source_.LoopContains(group_->loop.header(), TargetOf(edge))) {
      return Copier::JumpAlong(edge);
    }
    return {group_->remainder, group_->trip_start};
  }

  const std::span<const Unrolling> loops_;
  Group* group_ = nullptr;
  BlockId remainder_ = kNoBlock;
};

}  // namespace

bool IsInnermost(const StructuredGraph& graph, BlockId header) {
  for (BlockId block = header; block <= graph.block(header).latch; ++block) {
    if (graph.block(block).loop != header) return false;
  }
  return true;
}

bool CanUnroll(const Inductions& loop) {
  const StructuredGraph& graph = loop.graph();
  if (!loop.counted() || !IsInnermost(graph, loop.header())) return false;
  bool has_effect = false;
  for (NodeId id = loop.begin(); id < loop.end(); ++id) {
    const Node& node = graph[id];
    has_effect |= Has(node.op, kEffect);
    if (!Has(node.op, kTerminator) || node.op == Op::kDeoptimize || node.block == loop.header()) {
      continue;
    }
    if (node.op != Op::kGoto && node.op != Op::kIf) return false;
    if (has_effect && LeavesLoop(graph, loop.header(), node.block)) return false;
  }
  return true;
}

StructuredGraph Unroll(const StructuredGraph& graph, std::span<const Unrolling> loops) {
  return CopyWith<Unroller>(graph, loops);
}

}  // namespace sunda
