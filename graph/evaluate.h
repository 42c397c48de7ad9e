// The meaning of every arithmetic op, shared by the folder, the prologue and the interpreter.

#ifndef SUNDA_GRAPH_EVALUATE_H_
#define SUNDA_GRAPH_EVALUATE_H_

#include "graph/ops.h"
#include "graph/types.h"

namespace sunda {

// `type` is the result's and `operand` the first input's. Inputs that the op does not have are
// ignored. For vectors they are those of the elements, and this is one lane. References compare by
// handle.
Value Evaluate(Op op, Type type, Type operand, Value a, Value b = {}, Value c = {});

}  // namespace sunda

#endif  // SUNDA_GRAPH_EVALUATE_H_
