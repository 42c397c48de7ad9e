// Fields that the prologue reads, so that the kernel need not.

#pragma once

#include "graph/builder.h"
#include "phases/compilation.h"

namespace sunda {

// The value of a field that the kernel does not write, of a launch-invariant object or, with
// kNoNode for that, a static one. `invariants` are those of the graph that is being built.
NodeId ReadBeforeLaunch(Builder& b, Compilation& compilation, LaunchInvariants& invariants,
                        NodeId object, const Field& field);

}  // namespace sunda
