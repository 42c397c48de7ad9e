// What stands in the way of moving or reusing a load, once objects are lowered.

#ifndef SUNDA_PHASES_SCALAR_MEMORY_H_
#define SUNDA_PHASES_SCALAR_MEMORY_H_

#include "graph/graph.h"

namespace sunda {

inline bool WritesItsAliasClass(const Node& node) {
  return InfoOf(node.op).payload == Payload::kAccess && Has(node.op, kEffect);
}

// A call can write anything, and an access that is ordered lets in what other items have written.
inline bool ChangesAllMemory(const Node& node) {
  return node.op == Op::kInvoke ||
         (InfoOf(node.op).payload == Payload::kAccess && node.access().order != Order::kPlain);
}

}  // namespace sunda

#endif  // SUNDA_PHASES_SCALAR_MEMORY_H_
