// Unrolls the short counted loops that a GPU's assembler does not: those that can be left midway,
// and those that divide or take a root.
//
// A branch between two loads keeps the second from starting before the first has arrived. So where
// a loop stores nothing and only checks indices that it has loaded, as in x[columns[k]], a check
// predicates the loads that rely on it, and one Guard follows the last trip.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "graph/loops.h"
#include "phases/loops/dependences.h"
#include "phases/loops/inductions.h"
#include "phases/loops/step_pointers.h"
#include "phases/loops/unroll.h"
#include "phases/phases.h"

namespace sunda {
namespace {

constexpr uint32_t kMaxUnrolledNodes = 160;

// Whether there are Guards, and each checks an index that follows no pattern, for the next load.
// None may mind in which trip it fails.
bool OnlyChecksLoadedIndices(const Inductions& loop) {
  const StructuredGraph& graph = loop.graph();
  if (graph.block(loop.header()).latch != loop.header() + 1) return false;
  const Node* first_guard = nullptr;
  NodeId checked = kNoNode;
  for (NodeId id = loop.begin(); id < loop.end(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::kGuard) {
      const Node& test = graph[node.in[0]];
      if (first_guard == nullptr) first_guard = &node;
      if (checked != kNoNode || (test.op != Op::kBelow && test.op != Op::kLt) ||
          !loop.IsInvariant(node.in[1]) || node.payload != first_guard->payload) {
        return false;
      }
      checked = test.in[0];
    } else if (node.op == Op::kLoad && IsPlainAccess(node)) {
      if (checked != kNoNode && (node.in[1] != checked || loop.ConstantStep(checked))) return false;
      checked = kNoNode;
    } else if (Has(node.op, kFixed) ? node.op != Op::kPhi && !Has(node.op, kTerminator)
                                    : ReadsImmutableMemory(node.op) && !loop.IsInvariant(id)) {
      // Nothing else can be predicated, and might follow the junk that a load gives when it is off.
      return false;
    }
  }
  return first_guard != nullptr && checked == kNoNode;
}

}  // namespace

std::optional<StructuredGraph> UnrollPartially(const StructuredGraph& graph,
                                               Compilation& compilation) {
  const Capabilities& target = compilation.capabilities;
  if (target.unrolled_trips < 2) return std::nullopt;
  const LaunchInvariants invariants(graph, compilation.prologue);
  std::vector<Unrolling> loops;
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    if (!graph.block(block).is_loop_header() || !IsChain(graph, block) ||
        AssemblerUnrolls(graph, block, invariants)) {
      continue;
    }
    const Inductions loop(graph, block);
    const uint32_t trips =
        std::bit_floor(std::min(target.unrolled_trips, kMaxUnrolledNodes / WorkPerTrip(loop)));
    if (trips < 2 || !CanUnroll(loop)) continue;
    Unrolling& unrolling = loops.emplace_back(block, static_cast<int>(trips));
    compilation.Count("unroll-partially");
    if (target.predicates_loads && OnlyChecksLoadedIndices(loop)) {
      unrolling.guards = compilation.program.HasUncheckedLoads() ? Guards::kPredicateAllLoads
                                                                 : Guards::kPredicateCheckedLoads;
      compilation.Count("predicate-loads");
    }
  }
  if (loops.empty()) return std::nullopt;
  return Unroll(graph, loops);
}

}  // namespace sunda
