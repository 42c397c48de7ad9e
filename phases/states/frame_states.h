// Taking frame states apart, and making them anew. See ResumePoint.

#ifndef SUNDA_PHASES_STATES_FRAME_STATES_H_
#define SUNDA_PHASES_STATES_FRAME_STATES_H_

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "graph/builder.h"

namespace sunda {

// The next part of its state, or kNoNode.
inline NodeId RestOf(const StructuredGraph& graph, NodeId part) {
  const std::span<const NodeId> inputs = graph.inputs(part);
  return !inputs.empty() && graph[inputs.back()].op == Op::kFrameState ? inputs.back() : kNoNode;
}

inline std::span<const NodeId> ValuesOf(const StructuredGraph& graph, NodeId part) {
  return graph.inputs(part).first(graph[part].input_count -
                                  (RestOf(graph, part) != kNoNode ? 1 : 0));
}

inline std::vector<NodeId> PartsOf(const StructuredGraph& graph, NodeId state) {
  std::vector<NodeId> parts;
  for (; state != kNoNode; state = RestOf(graph, state)) parts.push_back(state);
  return parts;
}

// Makes equal parts one node, so that their exits share their code.
class StateWriter {
 public:
  explicit StateWriter(Builder& builder) : b_(builder) {}

  // `rest` may be kNoNode.
  NodeId Part(uint32_t point, std::vector<NodeId> values, NodeId rest) {
    if (rest != kNoNode) values.push_back(rest);
    const auto [entry, is_new] = parts_.try_emplace({point, std::move(values)});
    if (is_new) entry->second = b_.FrameState(point, entry->first.second);
    return entry->second;
  }

  // The parts of another graph's state, with `map` applied to their values, in front of `rest`.
  template <typename Map>
  NodeId Copy(const StructuredGraph& source, NodeId state, NodeId rest, Map map) {
    std::vector<NodeId> parts = PartsOf(source, state);
    std::ranges::reverse(parts);
    for (const NodeId part : parts) {
      std::vector<NodeId> values;
      for (const NodeId value : ValuesOf(source, part)) values.push_back(map(value));
      rest = Part(source[part].index(), std::move(values), rest);
    }
    return rest;
  }

 private:
  Builder& b_;
  std::map<std::pair<uint32_t, std::vector<NodeId>>, NodeId> parts_;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_STATES_FRAME_STATES_H_
