// What each Signature of the op table means. The verifier checks nodes against it, and the text
// form infers types from it.

#ifndef SUNDA_GRAPH_SIGNATURE_H_
#define SUNDA_GRAPH_SIGNATURE_H_

#include <cstddef>
#include <vector>

#include "graph/graph.h"

namespace sunda {

struct Typing {
  Type result = Type::kVoid;
  std::vector<Type> inputs;  // kVoid stands for a FrameState.
};

// Whether the op's input at `index` has the op's operand type, such as the i64 of an Add of i64s.
bool IsOperand(Op op, size_t index);

// Whether the op exists for that type of operand and result.
bool Admits(Op op, Type operand, Type result);

// The types that a node in `method` must have. Of the node's own, only what the signature leaves
// open is read: its payload, the type of a constant or conversion, the length of a list of inputs.
// A FrameState takes any values, and is not described.
Typing TypingOf(const Method& method, const Node& node, Type operand);

// Whether an access of the kind `access` is meant for such elements.
constexpr bool IsAccessibleAs(Kind element, Kind access) {
  return SizeOf(element) == SizeOf(access) && TypeOf(element) == TypeOf(access);
}

// Whether a masked access of that kind can load into, or store from, a vector of bytes or shorts.
constexpr bool FitsNarrowLanes(Kind kind, Type vector) {
  return IsNarrow(ElementOf(vector)) && 8 * SizeOf(kind) <= BitWidth(ElementOf(vector));
}

// The kind of the elements that a reference is declared with, or kVoid.
Kind DeclaredElement(const Method& method, const Node& node);

}  // namespace sunda

#endif  // SUNDA_GRAPH_SIGNATURE_H_
