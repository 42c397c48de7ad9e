// What the ops on objects mean, in terms of a Host. graph/evaluate.h has the arithmetic.

#ifndef SUNDA_RUNTIME_INTERPRETER_HOST_OPERATIONS_H_
#define SUNDA_RUNTIME_INTERPRETER_HOST_OPERATIONS_H_

#include <span>

#include "graph/graph.h"
#include "runtime/host.h"

namespace sunda {

// For an access, an atomic update, a test of a class, an allocation or a monitor. The node's inputs
// `in` have passed whatever checks it needs.
Completion PerformOnHost(Host& host, const Node& node, std::span<const Value> in);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_INTERPRETER_HOST_OPERATIONS_H_
