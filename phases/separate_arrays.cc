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

class AccessClassifier final : public Copier {
 public:
  AccessClassifier(const StructuredGraph& source, Builder& builder,
                   const std::vector<Array>& arrays)
      : Copier(source, builder), arrays_(arrays) {}

 private:
  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    if (node.op != Op::kLoad && node.op != Op::kStore) return Copier::CopyFixed(id);
    const Access access{node.access().kind,
                        std::ranges::find(arrays_, node.in[0], &Array::node)->alias_class};
    const NodeId inputs[] = {Map(node.in[0]), Map(node.in[1]), Map(node.in[2])};
    return b_.Fixed(node.op, node.type, {inputs, node.input_count}, ToPayload(access));
  }

  const std::vector<Array>& arrays_;
};

}  // namespace

std::optional<StructuredGraph> SeparateArrays(const StructuredGraph& graph,
                                              Compilation& compilation) {
  PrologueBuilder& prologue = compilation.prologue;
  if (!prologue.may_assume()) return std::nullopt;

  LaunchInvariants invariants(graph, prologue);
  std::vector<Array> arrays;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node& node = graph[id];
    if (node.op != Op::kLoad && node.op != Op::kStore) continue;
    if (!invariants.contains(node.in[0]) || arrays.size() > kMaxArrays) return std::nullopt;
    auto array = std::ranges::find(arrays, node.in[0], &Array::node);
    if (array == arrays.end()) {
      array = arrays.insert(array, {node.in[0], invariants.StepOf(node.in[0])});
    }
    array->is_written |= node.op == Op::kStore;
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
