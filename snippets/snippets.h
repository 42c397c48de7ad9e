// Ops that are written once, as IR, and inlined wherever they are needed.

#ifndef SUNDA_SNIPPETS_SNIPPETS_H_
#define SUNDA_SNIPPETS_SNIPPETS_H_

#include "graph/builder.h"
#include "graph/ops.h"
#include "graph/program.h"

namespace sunda {

struct Expansion {
  NodeId value;
  NodeId valid_if = kNoNode;  // The condition under which `value` is right; kNoNode if always.
};

// Expands an op with the trait kSnippet. `y` is kNoNode if the op has one input.
//
// With `speculate` the result is floating nodes only, and may need its `valid_if` guarded. Without,
// it is right for every input and may add blocks and loops; a block is open afterwards. Where both
// forms are valid they give the same bits, a NaN's payload aside. Either kind of Builder will do.
Expansion ExpandSnippet(Builder& b, Op op, NodeId x, NodeId y, bool speculate);

// Floating nodes that give what any routine for the op with that error does, or else NaN. They
// always give NaN but for Exp, Log, Log10, Pow, Sin, Cos and Tan, and they include Lookups.
NodeId PredictRoutine(Builder& b, Op op, NodeId x, NodeId y, const RoutineError& error);

// Floating nodes with the bits of fdlibm's function, for Asin and Acos; otherwise kNoNode.
NodeId ExpandAsFdlibm(Builder& b, Op op, NodeId x);

// Expands an op that graph/capabilities.h lets a target lack into floating nodes that every target
// has. `type` is the result's.
NodeId ExpandPortably(Builder& b, Op op, Type type, NodeId x, NodeId y);

}  // namespace sunda

#endif  // SUNDA_SNIPPETS_SNIPPETS_H_
