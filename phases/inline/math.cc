// Math ops: Sunda's snippets or, under Policy::matches_host_math, the language's own bits.
//
// Where those are costly or cannot be had, the first guess is that the program keeps only a float,
// an integer or a condition. The op is left as it is, and each use of that sort gets its value from
// an enclosure. If the op is still used in the end, the next attempt computes all its bits.

#include <limits>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "graph/fold.h"
#include "graph/schedule.h"
#include "phases/inline/frame.h"
#include "snippets/snippets.h"

namespace sunda {
namespace {

// The snippet is then correctly rounded too.
bool IsCheapExponent(const Node& y) {
  const double value = y.value().f64();
  return y.op == Op::kConstant && (value == 0.5 || value == 1 || value == 2);
}

absl::Status Refuse(const StructuredGraph& graph, const Node& node, Compilation& compilation) {
  const MathFunction& function = *compilation.program.MathFunctionOf(node.op);
  return absl::UnimplementedError(
      absl::StrCat(graph.origins().Describe(node.position), ": cannot offload: the last bits of ",
                   function.method->name, " matter here, and ",
                   function.routine != nullptr ? "this device cannot call the host's routine for it"
                                               : "the host's routine for it was not found",
                   "; --relaxed allows Sunda's own, which is within 1 ulp",
                   graph.origins().DescribeCallers(node.position)));
}

}  // namespace

absl::Status LearnExactFunctions(const StructuredGraph& graph, Compilation& compilation) {
  Lessons& lessons = compilation.lessons;
  const std::vector<uint8_t> live = FindLiveNodes(graph);
  const Node* used = nullptr;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (live[id] == 0 || !Has(graph[id].op, kSnippet)) continue;
    used = &graph[id];
    lessons.graph_is_wrong |= lessons.exact_functions.insert(used->op).second;
  }
  if (used == nullptr || lessons.graph_is_wrong) return absl::OkStatus();
  return Refuse(graph, *used, compilation);
}

NodeId Frame::CopyMath(NodeId id) {
  const Node& node = source_[id];
  const MathFunction* function = compilation_.policy.matches_host_math
                                     ? compilation_.program.MathFunctionOf(node.op)
                                     : nullptr;
  if (function != nullptr) return MatchFunction(id, *function);
  const NodeId x = Map(node.in[0]);
  return Guarded(id, ExpandSnippet(b_, node.op, x, Map(node.in[1]), compilation_.speculate));
}

NodeId Frame::MatchFunction(NodeId id, const MathFunction& function) {
  const StructuredGraph& graph = b_.graph();
  const Op op = source_[id].op;
  const NodeId x = Map(source_[id].in[0]);
  const NodeId y = Map(source_[id].in[1]);
  const NodeId last = y == kNoNode ? x : y;
  const NodeId unknown = b_.F64(std::numeric_limits<double>::quiet_NaN());
  const auto or_routine = [&](NodeId value) {
    return b_.Floating(Op::kOrRoutine, Type::kF64, value, x, y, ToPayload(function.routine));
  };

  if (function.routine != nullptr) {
    if (IsConstant(graph, x) && IsConstant(graph, last)) {
      return b_.F64(function.routine(graph[x].value().f64(), graph[last].value().f64()));
    }
    // The prologue makes this call, whatever the device.
    if (inlining_.invariants.contains(x) && inlining_.invariants.contains(last)) {
      return or_routine(unknown);
    }
    if (op == Op::kPow && IsCheapExponent(graph[y])) {
      return ExpandSnippet(b_, op, x, y, /*speculate=*/true).value;
    }
  }
  if (const NodeId same = function.is_fdlibm ? ExpandAsFdlibm(b_, op, x) : kNoNode;
      same != kNoNode) {
    return same;
  }
  const bool can_call = function.routine != nullptr && compilation_.capabilities.calls_routines;
  if (can_call && function.error) return or_routine(PredictRoutine(b_, op, x, y, *function.error));
  if (inlining_.lessons.exact_functions.contains(op)) {
    if (can_call) return or_routine(unknown);
    if (function.implementation != nullptr) {
      return CallMethod(id, *function.implementation, MapInputs(id), /*is_specialized=*/false);
    }
  }
  // The guards that follow can share this state, which unlike a later one does not hold the result.
  StateAt(id);
  if (!inlining_.enclosures) inlining_.enclosures.emplace(b_);
  return b_.Floating(op, Type::kF64, x, y);
}

NodeId Frame::SettleIfPossible(NodeId id, NodeId copy) {
  if (!inlining_.enclosures || !compilation_.speculate) return copy;
  const std::optional<Expansion> settled = inlining_.enclosures->Settle(copy);
  return settled ? Guarded(id, *settled) : copy;
}

NodeId Frame::Guarded(NodeId id, Expansion expansion) {
  if (expansion.valid_if != kNoNode) Guard(id, expansion.valid_if, ExitCause::kSpeculation);
  return expansion.value;
}

}  // namespace sunda
