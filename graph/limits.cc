#include "graph/limits.h"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <vector>

#include "graph/schedule.h"

namespace sunda {
namespace {

// An upper bound: a value counts in every block up to its last use, or the end of a loop around it.
uint64_t LiveSpanOf(const StructuredGraph& graph) {
  const Schedule schedule(graph);
  std::vector<BlockId> last_use(graph.node_count());
  const auto use = [&](NodeId value, BlockId block) {
    for (BlockId loop = graph.block(block).loop;
         loop != kNoBlock && loop > schedule.block_of(value); loop = graph.outer_loop(loop)) {
      block = graph.block(loop).latch;
    }
    last_use[value] = std::max(last_use[value], block);
  };
  uint64_t span = 0;
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    const std::span<const Edge> edges = graph.predecessors(block);
    for (NodeId phi = graph.block(block).begin; graph[phi].op == Op::kPhi; ++phi) {
      if (schedule.block_of(phi) == kNoBlock) continue;
      for (size_t i = 0; i < edges.size(); ++i) use(graph.inputs(phi)[i], edges[i].from);
    }
  }
  for (NodeId id = graph.node_count(); id-- > 0;) {
    const Op op = graph[id].op;
    const BlockId block = schedule.block_of(id);
    if (block == kNoBlock || op == Op::kConstant) continue;
    const BlockId last = std::max(last_use[id], block);
    if (op != Op::kFrameState) span += last - block;
    if (op == Op::kPhi) continue;
    // What a state holds is read wherever the state is used.
    for (const NodeId input : graph.inputs(id)) use(input, op == Op::kFrameState ? last : block);
  }
  return span;
}

size_t CountFieldsAndClasses(const StructuredGraph& graph) {
  std::unordered_set<const void*> named;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node& node = graph[id];
    if (InfoOf(node.op).payload == Payload::kField) named.insert(&node.field());
    if (InfoOf(node.op).payload == Payload::kClass) named.insert(&node.class_operand());
  }
  return named.size();
}

}  // namespace

std::string TooLarge(uint64_t limit, const char* of_what) {
  return "is too large: the limit is " + std::to_string(limit) + " " + of_what;
}

std::optional<std::string> ExcessOfSize(const StructuredGraph& graph) {
  if (graph.node_count() > kMaxNodes) return TooLarge(kMaxNodes, "nodes");
  if (graph.node_count() > kMaxFieldsAndClasses &&
      CountFieldsAndClasses(graph) > kMaxFieldsAndClasses) {
    return TooLarge(kMaxFieldsAndClasses, "fields and classes");
  }
  for (BlockId block = kMaxLoopDepth; block < graph.block_count(); ++block) {
    if (graph.block(block).loop_depth > kMaxLoopDepth) {
      return TooLarge(kMaxLoopDepth, "nested loops");
    }
  }
  return std::nullopt;
}

std::optional<std::string> ExcessOfLiveValues(const StructuredGraph& graph) {
  if (uint64_t{graph.node_count()} * graph.block_count() <= kMaxLiveSpan ||
      LiveSpanOf(graph) <= kMaxLiveSpan) {
    return std::nullopt;
  }
  return TooLarge(kMaxLiveSpan, "live values, summed over its blocks");
}

}  // namespace sunda
