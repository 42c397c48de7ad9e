// Checks that a graph is well formed. The invariants:
//
// Blocks
//  - The blocks tile the nodes in order. Each has its Phis first and one terminator, last.
//  - A block has the successors that its terminator calls for, and each lists it as a predecessor.
//  - Edges go forwards, except from a loop's latch to its header.
//  - Loops nest. A header has two edges, entry first and both from a Goto, and no other edge enters
//    the loop.
// Values
//  - An input exists and comes before its user, except on a back edge. A Phi has one for each
//    predecessor.
//  - An input is known wherever it is used: its block dominates the user's, or for a Phi the
//    predecessor's. In a method's own graph that is the block in which it stands.
//  - In a folded graph no stamp is empty.
// Types
//  - Inputs and result have the types that the op's Signature gives, and those that its parameter,
//    field, method or element kind is declared with. A constant is in Value's canonical form.
//  - The inputs of arithmetic have as many lanes as its result, as have a masked access's index,
//    value and mask. A Ramp's step is a constant, and so is the count of a shift of bytes or
//    shorts.
//  - An access through a parameter, field or result declared as an array has the size and type of
//    its elements. A folded graph is exempt, since a path that a cast rules out may be left in it.
//  - A FrameState holds the values that its resume point lists, and then at most a caller's state.
// Placement
//  - A Catch stands directly after its input, which can throw.
//  - A method's own graph has no op with the trait kCompiled, and no vector.

#ifndef SUNDA_GRAPH_VERIFIER_H_
#define SUNDA_GRAPH_VERIFIER_H_

#include "absl/status/status.h"
#include "graph/graph.h"

namespace sunda {

// The first violation, as kInvalidArgument. The message starts with the node's source position.
absl::Status Verify(const StructuredGraph& graph);

// For a compilation's graph that was printed and read back, and so is no longer folded.
absl::Status VerifyAsCompiled(const StructuredGraph& graph);

}  // namespace sunda

#endif  // SUNDA_GRAPH_VERIFIER_H_
