// Runs chosen phases by themselves, to see what each does.

#ifndef SUNDA_COMPILER_SINGLE_PHASES_H_
#define SUNDA_COMPILER_SINGLE_PHASES_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "compiler/compiler.h"
#include "graph/graph.h"
#include "graph/program.h"

namespace sunda {

// Runs the phases in the given order. `compiled` is the method's graph from the middle of a
// compilation, as TextProgram parses it; if it is null, `inline` runs first whether it is named or
// not. Errors are as for Compile, and an unknown phase gives kInvalidArgument. So does one that
// comes too late for the graph, if `options` ask to verify.
absl::StatusOr<StructuredGraph> RunPhases(Program& program, const Method& method,
                                          const StructuredGraph* compiled,
                                          std::span<const std::string> names, const Target& target,
                                          const CompileOptions& options);

}  // namespace sunda

#endif  // SUNDA_COMPILER_SINGLE_PHASES_H_
