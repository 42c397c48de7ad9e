// The graphs for the `invokedynamic` instructions whose bootstrap methods Sunda knows: lambdas and
// method references, a record's equals and hashCode, and switches over patterns.

#ifndef SUNDA_JAVA_PROGRAM_CALL_SITES_H_
#define SUNDA_JAVA_PROGRAM_CALL_SITES_H_

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "java/program/linker.h"
#include "java/vm/symbol_table.h"

namespace sunda::java {

// An error is a reason for Program::Body. It is kUnavailable if asking again later may get further.
absl::StatusOr<StructuredGraph> StandInBody(Linker& linker, SymbolTable& symbols,
                                            const JavaMethod& stand_in);

}  // namespace sunda::java

#endif  // SUNDA_JAVA_PROGRAM_CALL_SITES_H_
