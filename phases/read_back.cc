#include "phases/read_back.h"

#include <algorithm>
#include <string>

#include "phases/copier.h"

namespace sunda {
namespace {

constexpr Op kLoweredOps[] = {Op::kHeapBase, Op::kElements, Op::kClassNumber, Op::kOffsetOf,
                              Op::kObjectAt};

bool IsLeftByInlining(Op op) {
  if (Has(op, kSnippet) || (Has(op, kThrows) && op != Op::kStore)) return false;
  if (InfoOf(op).payload == Payload::kAddress) return false;  // It is of another process.
  return op != Op::kCatch && op != Op::kThrow && op != Op::kMonitorEnter && op != Op::kLeaveDevice;
}

// States the stamps of the leaves, which the text does not have.
class Refolder final : public Copier {
 public:
  Refolder(const StructuredGraph& source, Builder& builder, uint32_t first_index)
      : Copier(source, builder), first_index_(first_index) {}

 private:
  NodeId CopyFloating(NodeId id) override {
    const Node& node = source_[id];
    const NodeId copy = node.op == Op::kParam ? b_.Param(node.index()) : Copier::CopyFloating(id);
    if (node.op == Op::kSpanStart || (node.op == Op::kParam && node.index() >= first_index_)) {
      b_.Narrow(copy, Stamp::Between(0, INT32_MAX - 1));
    }
    if (InfoOf(node.op).payload == Payload::kField) {
      b_.Narrow(copy, Stamp::Of(node.field().type.kind));
    }
    return copy;
  }

  const uint32_t first_index_;
};

bool HasLoweredObjects(const StructuredGraph& graph) {
  return std::ranges::any_of(kLoweredOps, [&](Op op) { return Contains(graph, op); });
}

// Only a guard needs the state. The loop that clears a new array has neither.
bool HasLoopWithNoState(const StructuredGraph& graph) {
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (graph[id].op != Op::kGuard) continue;
    const BlockId header = graph.block(graph[id].block).loop;
    if (header != kNoBlock && graph.terminator(graph.preheader(header)).input_count == 0) {
      return true;
    }
  }
  return false;
}

// Whether it is left for lower-objects or link-calls.
bool IsAboveLanes(const Node& node) {
  const Payload payload = InfoOf(node.op).payload;
  const bool names_symbol =
      payload == Payload::kField || payload == Payload::kClass || payload == Payload::kMethod;
  return (names_symbol && Has(node.op, kFixed)) || node.op == Op::kArgument ||
         node.op == Op::kConfine;
}

// Until lower-objects, an array that has been loaded is accessed through its reference.
bool AccessesLoadedArray(const StructuredGraph& graph) {
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (InfoOf(graph[id].op).payload != Payload::kAccess) continue;
    const Node& array = graph[graph.inputs(id)[0]];
    if (array.type == Type::kRef && array.op == Op::kLoad) return true;
  }
  return false;
}

bool IsPredicatedLoad(const Node& node) {
  return node.op == Op::kMaskedLoad && !IsVector(node.type);
}

bool IsOfLanes(const Node& node) {
  return IsVector(node.type) || (IsMaskedAccess(node.op) && !IsPredicatedLoad(node)) ||
         node.op == Op::kRecordExit;
}

bool HasNode(const StructuredGraph& graph, bool (*is_wanted)(const Node&)) {
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (is_wanted(graph[id])) return true;
  }
  return false;
}

}  // namespace

absl::Status CheckOrder(std::string_view name, PhaseFunction* phase, bool takes_lanes,
                        const StructuredGraph& graph) {
  const auto refuse = [&](const char* why) {
    return absl::InvalidArgumentError(std::string(name) + " cannot run on a graph that " + why);
  };
  if (takes_lanes && (HasNode(graph, IsAboveLanes) || AccessesLoadedArray(graph))) {
    return refuse("has not been through lower-objects and link-calls");
  }
  if (takes_lanes && HasNode(graph, IsPredicatedLoad)) {
    return refuse("has a MaskedLoad of one lane, which is for a GPU");
  }
  if (!takes_lanes && HasNode(graph, IsOfLanes)) {
    return refuse("has lanes, as after vectorize or loop-over-items");
  }
  if (phase == LowerObjects && HasLoweredObjects(graph)) {
    return refuse("has been through it or link-calls");
  }
  if (phase == HoistFromLoops && HasLoopWithNoState(graph)) {
    return refuse("enters a loop with no frame state, as after link-calls or expand");
  }
  return absl::OkStatus();
}

absl::StatusOr<StructuredGraph> ReadBack(const StructuredGraph& parsed, Compilation& compilation) {
  for (NodeId id = 0; id < parsed.node_count(); ++id) {
    const Node& node = parsed[id];
    if (!IsLeftByInlining(node.op)) {
      return absl::InvalidArgumentError(parsed.origins().Describe(node.position) +
                                        ": no phase can take a compiled func that has the op " +
                                        std::string(InfoOf(node.op).name));
    }
    if (InfoOf(node.op).payload == Payload::kField && Has(node.op, kEffect)) {
      compilation.lessons.written_fields.insert(&node.field());
    }
  }
  // Loop counters get their stamps only from a graph that is folded already.
  return CopyWith<Copier>(CopyWith<Refolder>(parsed, compilation.prologue.argument_count()));
}

}  // namespace sunda
