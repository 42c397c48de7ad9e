// Arguments from JSON, and outcomes as JSON. docs/command.md gives the form of each type.

#ifndef SUNDA_TOOLS_JSON_H_
#define SUNDA_TOOLS_JSON_H_

#include <string>

#include "absl/status/status.h"
#include "harness/embedding.h"
#include "harness/snapshot.h"

namespace sunda::tools {

// Adds an argument to the snapshot. An error is kInvalidArgument, and starts with the element if it
// is about one: "element [2][0]: ".
absl::Status ReadArgument(std::string json, const ParameterType& type, Snapshot& snapshot);

// One line: {"result": ..., "args": [...]}, with "exception" too if the call threw.
std::string OutcomeAsJson(const Snapshot& snapshot);

}  // namespace sunda::tools

#endif  // SUNDA_TOOLS_JSON_H_
