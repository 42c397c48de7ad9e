// Accesses of fields and elements, before objects are lowered.

#ifndef SUNDA_PHASES_OBJECTS_HEAP_ACCESS_H_
#define SUNDA_PHASES_OBJECTS_HEAP_ACCESS_H_

#include <vector>

#include "graph/graph.h"

namespace sunda {

// A Load, a Store or an atomic op, of a field or an element, taken apart.
struct HeapAccess {
  HeapAccess(const StructuredGraph& graph, NodeId id);

  static bool Is(const Node& node) {
    const Payload payload = InfoOf(node.op).payload;
    return Has(node.op, kFixed) && (payload == Payload::kField || payload == Payload::kAccess);
  }

  const Field* field = nullptr;  // Null for an element.
  Kind kind;
  NodeId object = kNoNode;  // Absent for a static field.
  NodeId index = kNoNode;
  NodeId value = kNoNode;  // Absent for a load.
  NodeId expected = kNoNode;
  bool synchronizes;  // It is atomic or volatile.
};

// By node: whether it stores to an object that its block has allocated, before anyone else can have
// seen that object.
std::vector<bool> FindFillingStores(const StructuredGraph& graph);

}  // namespace sunda

#endif  // SUNDA_PHASES_OBJECTS_HEAP_ACCESS_H_
