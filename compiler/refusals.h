// The statuses with which a compilation is refused. Each message starts with a source position.

#ifndef SUNDA_COMPILER_REFUSALS_H_
#define SUNDA_COMPILER_REFUSALS_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "graph/graph.h"
#include "phases/compilation.h"

namespace sunda {

// kUnimplemented.
absl::Status Refuse(const StructuredGraph& graph, const Compilation::Refusal& refusal);

// Refuses a kernel that no item can finish, unless it is waiting for a class to be initialized or
// seen, or is meant to deoptimize.
absl::Status RefuseIfEveryItemDeoptimizes(const StructuredGraph& graph);

// kResourceExhausted, if there is an excess: words that follow the method's name.
absl::Status RefuseExcess(const StructuredGraph& graph, const std::optional<std::string>& excess);

}  // namespace sunda

#endif  // SUNDA_COMPILER_REFUSALS_H_
