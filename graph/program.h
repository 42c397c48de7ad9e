// What the compiler asks of a language. The runtime's questions are in runtime/host.h.

#ifndef SUNDA_GRAPH_PROGRAM_H_
#define SUNDA_GRAPH_PROGRAM_H_

#include <optional>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/symbols.h"
#include "graph/types.h"

namespace sunda {

// Several threads may call these at once.
class Program {
 public:
  virtual ~Program() = default;

  // The method's own graph: built without folding, unchanging, and alive as long as the program.
  // If there is none the host runs the method, and the error completes "..., which ": "is native".
  virtual absl::StatusOr<const StructuredGraph*> Body(const Method& method) = 0;

  // Whether an Initialize of `type` has nothing left to do.
  virtual bool IsInitialized(const Class& /*type*/) { return true; }

  // The value of a static field that is no reference and can never change again.
  virtual std::optional<Value> ConstantValue(const Field& /*field*/) { return std::nullopt; }
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_PROGRAM_H_
