#include "compiler/trace.h"

namespace sunda {

void Trace::AddPhase(std::string_view name, std::chrono::nanoseconds time, StructuredGraph& graph) {
  std::vector<Position>& positions = graph.shared_origins()->positions;
  phases.push_back({std::string(name), time, graph, static_cast<PositionId>(positions.size())});
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const PositionId old = graph[id].position;
    const Position position = old == kNoPosition ? Position{&method} : positions[old];
    graph.set_position(id, static_cast<PositionId>(positions.size()));
    positions.push_back(position);
  }
}

void Trace::AddStage(std::string_view name, std::chrono::nanoseconds time,
                     const lir::Function* function) {
  if (function == nullptr) {
    emission = {name, time};
    return;
  }
  stages.push_back({std::string(name), time, *function});
}

std::set<const Method*> Trace::Methods() const {
  std::set<const Method*> methods = {&method};
  if (phases.empty()) return methods;
  for (const Position& position : phases.back().graph.origins().positions) {
    methods.insert(position.method);
  }
  return methods;
}

}  // namespace sunda
