// Frame states that describe the objects which escape analysis has not allocated yet.

#ifndef SUNDA_PHASES_OBJECTS_VIRTUAL_STATES_H_
#define SUNDA_PHASES_OBJECTS_VIRTUAL_STATES_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>

#include "absl/functional/function_ref.h"
#include "graph/builder.h"
#include "phases/objects/virtual_heap.h"
#include "phases/states/frame_states.h"

namespace sunda {

class VirtualStateWriter {
 public:
  // Resume points, by an object's place in its state, its class and its number of slots. They
  // outlast one copy of a graph, as its Origins do.
  using Points = std::map<std::tuple<size_t, const Class*, uint32_t>, uint32_t>;

  VirtualStateWriter(Builder& builder, Points& points)
      : b_(builder), points_(points), parts_(builder) {}

  // A state of `source`, with a part in front for each object of `heap` that it reaches. `slot_of`
  // says what each of its values has become.
  NodeId Copy(const StructuredGraph& source, NodeId state, const VirtualHeap& heap,
              absl::FunctionRef<VirtualHeap::Slot(NodeId)> slot_of);

  // Of a state that Copy has given.
  bool HasConfinedObject(NodeId state) const { return confined_.contains(state); }

 private:
  uint32_t PointFor(size_t place, const VirtualHeap::Object& object);

  Builder& b_;
  Points& points_;
  StateWriter parts_;
  std::set<NodeId> confined_;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_OBJECTS_VIRTUAL_STATES_H_
