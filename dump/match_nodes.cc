#include "dump/match_nodes.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "dump/report.h"
#include "graph/schedule.h"

namespace sunda::dump {
namespace {

class Matcher {
 public:
  Matcher(const KeyedGraph& before, const KeyedGraph& after)
      : before_(before),
        after_(after),
        old_is_free_(FindShownNodes(before.graph)),
        new_is_free_(FindShownNodes(after.graph)),
        matches_(after.graph.node_count(), kNoNode) {}

  std::vector<NodeId> Run() {
    MatchByKey(/*with_payload=*/true);
    MatchByKey(/*with_payload=*/false);
    while (!pending_.empty()) {
      const NodeId id = pending_.back();
      pending_.pop_back();
      MatchInputs(before_.graph.inputs(matches_[id]), after_.graph.inputs(id));
    }
    return std::move(matches_);
  }

 private:
  using Signature = std::tuple<uint32_t, Op, Type, uint64_t>;

  static Signature SignatureOf(const KeyedGraph& keyed, NodeId id, bool with_payload) {
    const Node& node = keyed.graph[id];
    if (node.op == Op::kParam) return {0, node.op, node.type, node.payload};
    const uint32_t key = node.op == Op::kPhi ? kNone : keyed.key(id);
    return {key, node.op, node.type, with_payload ? node.payload : 0};
  }

  void MatchByKey(bool with_payload) {
    absl::flat_hash_map<Signature, std::vector<NodeId>> candidates;  // The earliest is last.
    for (NodeId id = before_.graph.node_count(); id-- > 0;) {
      if (old_is_free_[id] == 0) continue;
      const Signature signature = SignatureOf(before_, id, with_payload);
      if (std::get<0>(signature) != kNone) candidates[signature].push_back(id);
    }
    for (NodeId id = 0; id < after_.graph.node_count(); ++id) {
      if (new_is_free_[id] == 0) continue;
      const auto found = candidates.find(SignatureOf(after_, id, with_payload));
      if (found == candidates.end() || found->second.empty()) continue;
      Match(found->second.back(), id);
      found->second.pop_back();
    }
  }

  // Folding may have swapped two inputs.
  void MatchInputs(std::span<const NodeId> old_inputs, std::span<const NodeId> new_inputs) {
    if (old_inputs.size() != new_inputs.size()) return;
    for (size_t i = 0; i < new_inputs.size(); ++i) MatchIfAlike(old_inputs[i], new_inputs[i]);
    if (new_inputs.size() != 2) return;
    MatchIfAlike(old_inputs[0], new_inputs[1]);
    MatchIfAlike(old_inputs[1], new_inputs[0]);
  }

  void MatchIfAlike(NodeId old_id, NodeId new_id) {
    const Node& old_node = before_.graph[old_id];
    const Node& new_node = after_.graph[new_id];
    if (old_is_free_[old_id] != 0 && new_is_free_[new_id] != 0 && old_node.op == new_node.op &&
        old_node.type == new_node.type && old_node.payload == new_node.payload) {
      Match(old_id, new_id);
    }
  }

  void Match(NodeId old_id, NodeId new_id) {
    old_is_free_[old_id] = new_is_free_[new_id] = 0;
    matches_[new_id] = old_id;
    pending_.push_back(new_id);
  }

  const KeyedGraph& before_;
  const KeyedGraph& after_;
  std::vector<uint8_t> old_is_free_;
  std::vector<uint8_t> new_is_free_;
  std::vector<NodeId> matches_;
  std::vector<NodeId> pending_;  // Matched, with inputs that may not be.
};

}  // namespace

std::vector<uint8_t> FindShownNodes(const StructuredGraph& graph) {
  std::vector<uint8_t> shown =
      graph.is_folded() ? FindLiveNodes(graph) : std::vector<uint8_t>(graph.node_count(), 1);
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (graph[id].op == Op::kConstant) shown[id] = 0;
  }
  return shown;
}

std::vector<NodeId> MatchNodes(const KeyedGraph& before, const KeyedGraph& after) {
  return Matcher(before, after).Run();
}

}  // namespace sunda::dump
