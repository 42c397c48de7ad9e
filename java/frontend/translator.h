// Translates a method's bytecode to its own graph.
//
// The bytecode is cut into blocks, which graph/block_order.h puts in order. One abstract
// interpretation in that order, with a node in each local and stack slot, then gives SSA form
// directly: an edge carries the stack and the locals that are live at its target, and a loop has
// Phis only for the live locals that it assigns.
//
// The JVM's run-time checks become Checks. The lower half of a kClassCast's tag is the
// constant-pool index of the class that was cast to; of any other tag, the instruction's bytecode
// index. The upper half is `version`, by which the caller tells apart the codes that one method has
// had. Byte and boolean arrays are both accessed as Kind::kI8.

#ifndef SUNDA_JAVA_FRONTEND_TRANSLATOR_H_
#define SUNDA_JAVA_FRONTEND_TRANSLATOR_H_

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/symbols.h"
#include "java/frontend/class_file.h"
#include "java/frontend/constant_pool.h"
#include "java/frontend/resolver.h"

namespace sunda::jvm {

// An error is a reason for Program::Body, such as "uses jsr". Malformed bytecode is refused, but
// this is no verifier: it knows nothing of the classes of references.
absl::StatusOr<StructuredGraph> Translate(const Method& method, const ConstantPool& pool,
                                          const Code& code, Resolver& resolver,
                                          uint16_t version = 0);

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_TRANSLATOR_H_
