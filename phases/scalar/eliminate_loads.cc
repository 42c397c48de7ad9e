// Replaces a load by the value that was last loaded from, or stored to, the same element.
//
// The blocks are in order, so every path between two accesses runs through what was copied between
// them, or round a loop. An alias class therefore needs only a count of the stores seen so far.

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "phases/copier.h"
#include "phases/phases.h"
#include "phases/scalar/memory.h"

namespace sunda {
namespace {

using Element = std::tuple<NodeId, NodeId, uint64_t>;  // Array, index and Access.

class LoadEliminator final : public Copier {
 public:
  using Copier::Copier;

 private:
  struct Contents {
    NodeId value = kNoNode;
    BlockId block = 0;
    uint32_t stores_before = 0;
  };

  uint32_t& StoresTo(const Node& access) {
    const uint32_t alias_class = access.access().alias_class;
    if (alias_class >= stores_.size()) stores_.resize(alias_class + 1);
    return stores_[alias_class];
  }

  uint32_t ChangesTo(const Node& access) { return StoresTo(access) + changes_to_all_; }

  void NoteChanges(const Node& node) {
    if (WritesItsAliasClass(node)) ++StoresTo(node);
    if (ChangesAllMemory(node)) ++changes_to_all_;
  }

  // Loads that are now one were often checked alike.
  NodeId CopyGuard(NodeId id) {
    const auto [entry, is_new] = guards_.try_emplace(Map(source_[id].in[0]), b_.current_block());
    if (!is_new && b_.graph().Dominates(entry->second, b_.current_block())) return kNoNode;
    entry->second = b_.current_block();
    return Copier::CopyFixed(id);
  }

  bool EnterLoop(BlockId header) override {
    const Block& loop = source_.block(header);
    for (NodeId id = loop.begin; id < source_.block(loop.latch).end; ++id) {
      NoteChanges(source_[id]);
    }
    return true;
  }

  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    NoteChanges(node);
    if (node.op == Op::kGuard) return CopyGuard(id);
    if (node.op != Op::kLoad && node.op != Op::kStore) return Copier::CopyFixed(id);
    const Kind kind = node.access().kind;
    Contents& known = contents_[Element{Map(node.in[0]), Map(node.in[1]), node.payload}];
    if (node.op == Op::kStore) {
      // A narrow store drops bits, so a load would not give its value back.
      known = {SizeOf(kind) < 4 ? kNoNode : Map(node.in[2]), b_.current_block(), ChangesTo(node)};
      return Copier::CopyFixed(id);
    }
    if (known.value == kNoNode || known.stores_before != ChangesTo(node) ||
        !b_.graph().Dominates(known.block, b_.current_block())) {
      known = {Copier::CopyFixed(id), b_.current_block(), ChangesTo(node)};
    }
    return known.value;
  }

  absl::flat_hash_map<Element, Contents> contents_;
  std::vector<uint32_t> stores_;  // By alias class.
  uint32_t changes_to_all_ = 0;
  absl::flat_hash_map<NodeId, BlockId> guards_;  // By condition.
};

bool LoadsAnElementAgain(const StructuredGraph& graph) {
  absl::flat_hash_map<Element, NodeId> first_access;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node& node = graph[id];
    if (node.op != Op::kLoad && node.op != Op::kStore) continue;
    const bool is_first =
        first_access.try_emplace({node.in[0], node.in[1], node.payload}, id).second;
    if (!is_first && node.op == Op::kLoad) return true;
  }
  return false;
}

}  // namespace

std::optional<StructuredGraph> EliminateLoads(const StructuredGraph& graph,
                                              Compilation& /*compilation*/) {
  if (!LoadsAnElementAgain(graph)) return std::nullopt;
  return CopyWith<LoadEliminator>(graph);
}

}  // namespace sunda
