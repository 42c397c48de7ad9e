// The subcommands of `sunda`. tools/main.cc prints an error and turns its code into an exit status.

#ifndef SUNDA_TOOLS_COMMANDS_H_
#define SUNDA_TOOLS_COMMANDS_H_

#include "absl/status/status.h"
#include "embed/embedding.h"
#include "tools/flags.h"

namespace sunda::tools {

absl::Status CompileCommand(const Flags& flags, Embedding& embedding);

absl::Status OptCommand(const Flags& flags);

// `output` is the descriptor for the outcome. If the program threw, the error is kAborted.
absl::Status RunCommand(const Flags& flags, Embedding& embedding, int output);

}  // namespace sunda::tools

#endif  // SUNDA_TOOLS_COMMANDS_H_
