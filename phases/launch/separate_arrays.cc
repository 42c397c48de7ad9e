// Gives accesses their alias classes: the arrays that do not overlap in the sample launch are
// assumed never to. Class 0, which every access starts in, is then left for the arrays that nothing
// writes.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "phases/copier.h"
#include "phases/phases.h"

namespace sunda {
namespace {

// The prologue compares them in pairs.
constexpr size_t kMaxArrays = 64;

struct Array {
  NodeId node;
  uint32_t step;
  bool is_written = false;
  uint32_t alias_class = 0;
};

// The array of primitives that the node accesses, unless the kernel has just allocated it.
NodeId OldArrayOf(const StructuredGraph& graph, NodeId id) {
  const Node& node = graph[id];
  if (InfoOf(node.op).payload != Payload::kAccess || node.access().kind == Kind::kRef) {
    return kNoNode;
  }
  const NodeId array = graph.inputs(id)[0];
  return graph[array].op == Op::kAllocate ? kNoNode : array;
}

class AccessClassifier final : public Copier {
 public:
  AccessClassifier(const StructuredGraph& source, Builder& builder,
                   const std::vector<Array>& arrays)
      : Copier(source, builder), arrays_(arrays) {}

 private:
  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    const NodeId array = OldArrayOf(source_, id);
    if (array == kNoNode) return Copier::CopyFixed(id);
    Access access = node.access();
    access.alias_class = std::ranges::find(arrays_, array, &Array::node)->alias_class;
    inputs_.clear();
    for (const NodeId input : source_.inputs(id)) inputs_.push_back(Map(input));
    return b_.Fixed(node.op, node.type, inputs_, ToPayload(access));
  }

  const std::vector<Array>& arrays_;
  std::vector<NodeId> inputs_;
};

}  // namespace

std::optional<StructuredGraph> SeparateArrays(const StructuredGraph& graph,
                                              Compilation& compilation) {
  PrologueBuilder& prologue = compilation.prologue;
  if (!prologue.may_assume()) return std::nullopt;

  LaunchInvariants invariants(graph, prologue);
  std::vector<Array> arrays;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const NodeId node = OldArrayOf(graph, id);
    if (node == kNoNode) continue;
    if (!invariants.contains(node) || arrays.size() > kMaxArrays) return std::nullopt;
    auto array = std::ranges::find(arrays, node, &Array::node);
    if (array == arrays.end()) {
      array = arrays.insert(array, {node, invariants.StepOf(node)});
    }
    array->is_written |= Has(graph[id].op, kEffect);
  }
  if (std::ranges::none_of(arrays, &Array::is_written)) return std::nullopt;

  uint32_t class_count = 0;
  for (Array& array : arrays) array.alias_class = array.is_written ? ++class_count : 0;
  for (size_t i = 0; i < arrays.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (!arrays[i].is_written && !arrays[j].is_written) continue;
      if (prologue.AssumeDisjoint(arrays[i].step, arrays[j].step)) continue;
      const auto [dropped, kept] = std::minmax({arrays[i].alias_class, arrays[j].alias_class});
      for (Array& array : arrays) {
        if (dropped != 0 && array.alias_class == dropped) array.alias_class = kept;
      }
      arrays[i].alias_class = arrays[j].alias_class = kept;
    }
  }
  return CopyWith<AccessClassifier>(graph, arrays);
}

}  // namespace sunda
