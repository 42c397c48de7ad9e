// The subcommands of `sunda`. tools/main.cc prints an error and turns its code into an exit status.

#ifndef SUNDA_TOOLS_COMMANDS_H_
#define SUNDA_TOOLS_COMMANDS_H_

#include "absl/status/status.h"
#include "harness/embedding.h"
#include "tools/flags.h"

namespace sunda::tools {

absl::Status CompileCommand(const Flags& flags, Embedding& embedding);

absl::Status OptCommand(const Flags& flags);

// `output` is the descriptor for the outcome. If the program threw, the error is kAborted.
absl::Status RunCommand(const Flags& flags, Embedding& embedding, int output);

// Replaces this process by a JVM that has Sunda's agent, and so returns only an error.
absl::Status JavaCommand(const Flags& flags);

}  // namespace sunda::tools

#endif  // SUNDA_TOOLS_COMMANDS_H_
