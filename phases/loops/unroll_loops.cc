// Replaces a small innermost loop whose trip count is a constant by that many copies of its body.
// The counter then folds into addresses, and what depended only on it can leave the loop outside.

#include <optional>
#include <vector>

#include "graph/evaluate.h"
#include "graph/fold.h"
#include "graph/loops.h"
#include "phases/copier.h"
#include "phases/loops/unroll.h"
#include "phases/phases.h"

namespace sunda {
namespace {

constexpr NodeId kMaxTrips = 16;
constexpr NodeId kMaxUnrolledNodes = 400;

bool ShouldUnroll(const StructuredGraph& graph, BlockId header, const Policy& policy) {
  const Block& loop = graph.block(header);
  const NodeId size = graph.block(loop.latch).end - loop.begin;
  if (size > kMaxUnrolledNodes || !IsInnermost(graph, header)) return false;
  // Copies of one atomic add would count as different ones, whose order must be kept.
  for (NodeId id = loop.begin; policy.shares_heap && id < loop.begin + size; ++id) {
    if (graph[id].op == Op::kFetchAdd || graph[id].op == Op::kFetchAddField) return false;
  }
  // With a second exit, the code after the loop would need Phis for the values that it takes from
  // it.
  const std::optional<Counter> counter = FindCounter(graph, header);
  if (!counter || !LeavesOnlyFromHeader(graph, header)) return false;
  if (!IsConstant(graph, counter->initial) || !IsConstant(graph, counter->step) ||
      !IsConstant(graph, counter->limit)) {
    return false;
  }

  const Type type = graph[counter->phi].type;
  const Value limit = graph[counter->limit].value();
  Value value = graph[counter->initial].value();
  for (NodeId trips = 0; trips <= kMaxTrips && trips * size <= kMaxUnrolledNodes; ++trips) {
    const Value outcome = counter->phi_is_left
                              ? Evaluate(counter->comparison, Type::kBool, type, value, limit)
                              : Evaluate(counter->comparison, Type::kBool, type, limit, value);
    if (outcome != Value::Bool(counter->outcome)) return true;
    value = Evaluate(Op::kAdd, type, type, value, graph[counter->step].value());
  }
  return false;
}

std::optional<StructuredGraph> UnrollInnermost(const StructuredGraph& graph,
                                               Compilation& compilation) {
  std::vector<Unrolling> loops;
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    if (graph.block(block).is_loop_header() && ShouldUnroll(graph, block, compilation.policy)) {
      loops.push_back({block, Unrolling::kAllTrips});
      compilation.Count("unroll-fully");
    }
  }
  if (loops.empty()) return std::nullopt;
  return Unroll(graph, loops);
}

}  // namespace

// Twice, for the rows and columns of a window.
std::optional<StructuredGraph> UnrollLoops(const StructuredGraph& graph, Compilation& compilation) {
  return ApplyTwice(
      graph, [&](const StructuredGraph& source) { return UnrollInnermost(source, compilation); });
}

}  // namespace sunda
