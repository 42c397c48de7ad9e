#include "graph/schedule.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace sunda {

namespace {

bool IsNeededForItself(Op op) {
  switch (op) {
    case Op::kPhi:
    case Op::kLoad:
    case Op::kMaskedLoad:
    case Op::kLoadField:
    case Op::kAllocate:
    case Op::kObjectAt:
    case Op::kArgument: return false;
    default: return Has(op, kFixed);
  }
}

// A hoisted value takes a register throughout the loop.
bool GainsByHoisting(const StructuredGraph& graph, BlockId from) {
  const Block& block = graph.block(from);
  return block.loop != kNoBlock && !block.is_unlikely &&
         !graph.block(graph.block(block.loop).latch).is_unlikely;
}

}  // namespace

std::vector<uint8_t> FindLiveNodes(const StructuredGraph& graph) {
  std::vector<uint8_t> live(graph.node_count());
  std::vector<NodeId> passed;  // Found by way of a back edge, after the sweep went by.
  for (NodeId id = graph.node_count(); id-- > 0;) {
    const Op op = graph[id].op;
    if (live[id] == 0 && !IsNeededForItself(op)) continue;
    live[id] = 1;
    for (NodeId user = id;; user = passed.back(), passed.pop_back()) {
      for (const NodeId input : graph.inputs(user)) {
        if (live[input] == 0 && input > id) passed.push_back(input);
        live[input] = 1;
      }
      if (passed.empty()) break;
    }
  }
  return live;
}

std::vector<uint8_t> FindUsedNodes(const StructuredGraph& graph) {
  const std::vector<uint8_t> live = FindLiveNodes(graph);
  std::vector<uint8_t> used(graph.node_count());
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (live[id] == 0) continue;
    for (const NodeId input : graph.inputs(id)) used[input] = 1;
  }
  return used;
}

Schedule::Schedule(const StructuredGraph& graph) {
  Place(graph);
  Order(graph);
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (graph[id].op != Op::kOrRoutine) continue;
    DelayRoutines(graph);
    break;
  }
}

void Schedule::Place(const StructuredGraph& graph) {
  const std::vector<uint8_t> live = FindLiveNodes(graph);
  blocks_.assign(graph.node_count(), kNoBlock);
  const auto use = [&](NodeId id, BlockId block) {
    BlockId& latest = blocks_[id];
    if (latest != block) latest = latest == kNoBlock ? block : graph.CommonDominator(latest, block);
  };

  // Phis go first, because they alone can come before their inputs.
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    const std::span<const Edge> edges = graph.predecessors(block);
    for (NodeId phi = graph.block(block).begin; graph[phi].op == Op::kPhi; ++phi) {
      if (live[phi] == 0) continue;
      for (size_t i = 0; i < edges.size(); ++i) use(graph.inputs(phi)[i], edges[i].from);
    }
  }

  for (NodeId id = graph.node_count(); id-- > 0;) {
    if (live[id] == 0) continue;
    const Node& node = graph[id];
    BlockId block = Has(node.op, kFixed) ? node.block : blocks_[id];
    while (GainsByHoisting(graph, block) && node.block < graph.block(block).loop) {
      block = graph.preheader(graph.block(block).loop);
    }
    blocks_[id] = block;
    if (node.op == Op::kPhi) continue;
    for (const NodeId input : graph.inputs(id)) use(input, block);
  }
}

void Schedule::Order(const StructuredGraph& graph) {
  starts_.assign(graph.block_count() + 1, 0);
  for (const BlockId block : blocks_) {
    if (block != kNoBlock) ++starts_[block + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  order_.resize(starts_.back());

  std::vector<uint32_t> next = starts_;
  const auto append_all = [&](auto wanted) {
    for (NodeId id = 0; id < graph.node_count(); ++id) {
      if (blocks_[id] != kNoBlock && wanted(graph[id].op)) order_[next[blocks_[id]]++] = id;
    }
  };
  append_all([](Op op) { return op == Op::kPhi; });
  append_all([](Op op) { return op != Op::kPhi && !Has(op, kTerminator); });
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    order_[next[block]] = graph.block(block).terminator();
  }
}

// Whether an OrRoutine calls is known late and cannot be predicted, and the processor discards
// what it has started beyond the branch. So all that does not wait for the result goes first.
void Schedule::DelayRoutines(const StructuredGraph& graph) {
  std::vector<uint32_t> stages(graph.node_count());  // Odd for an OrRoutine, and even otherwise.
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    std::span<NodeId> nodes(&order_[starts_[block]], starts_[block + 1] - starts_[block] - 1);
    while (!nodes.empty() && graph[nodes.front()].op == Op::kPhi) nodes = nodes.subspan(1);
    uint32_t of_last_fixed = 0;
    for (const NodeId id : nodes) {
      const Op op = graph[id].op;
      uint32_t stage = Has(op, kFixed) ? of_last_fixed : 0;
      for (const NodeId input : graph.inputs(id)) {
        if (blocks_[input] == block) stage = std::max(stage, stages[input] + stages[input] % 2);
      }
      if (Has(op, kFixed)) of_last_fixed = stage;
      stages[id] = op == Op::kOrRoutine ? stage + 1 : stage;
    }
    std::ranges::sort(nodes, {}, [&](NodeId id) { return std::pair(stages[id], id); });
  }
}

}  // namespace sunda
