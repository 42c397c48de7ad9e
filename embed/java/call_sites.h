// The graphs for the `invokedynamic` instructions whose bootstrap methods Sunda knows: lambdas and
// method references, a record's equals and hashCode, and switches over patterns.

#ifndef SUNDA_EMBED_JAVA_CALL_SITES_H_
#define SUNDA_EMBED_JAVA_CALL_SITES_H_

#include "absl/status/statusor.h"
#include "embed/java/linker.h"
#include "embed/java/symbol_table.h"
#include "graph/graph.h"

namespace sunda::java {

// An error is a reason for Program::Body. It is kUnavailable if asking again later may get further.
absl::StatusOr<StructuredGraph> StandInBody(Linker& linker, SymbolTable& symbols,
                                            const JavaMethod& stand_in);

}  // namespace sunda::java

#endif  // SUNDA_EMBED_JAVA_CALL_SITES_H_
