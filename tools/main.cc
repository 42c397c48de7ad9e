// The `sunda` command. docs/command.md describes it.

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <string>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "harness/java_embedding.h"
#include "java/vm/launcher.h"
#include "runtime/discovery.h"
#include "tools/commands.h"
#include "tools/files.h"
#include "tools/flags.h"
#include "tools/text_embedding.h"

namespace sunda::tools {
namespace {

std::string DeviceTable() {
  std::string table;
  for (const DeviceInfo& device : ListDevices()) {
    absl::StrAppendFormat(&table, "%-9s %s%s\n", device.name,
                          device.is_available ? "" : "unavailable: ", device.description);
  }
  return table;
}

absl::StatusOr<std::unique_ptr<Embedding>> OpenProgram(const Flags& flags) {
  if (flags.sir_file) return OpenSirFile(*flags.sir_file);
  SUNDA_ASSIGN_OR_RETURN(JavaVM* const vm, java::StartJvm(flags.class_path));
  return java::JavaEmbedding::Attach(vm);
}

// Sends what the program prints to standard error. Returns a descriptor of the real output.
int ReserveStandardOutput() {
  const int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return output;
}

absl::Status Main(int argc, char** argv) {
  SUNDA_ASSIGN_OR_RETURN(const Flags flags, ParseFlags({argv + 1, argv + argc}));
  if (flags.command == Flags::kHelp) return WriteStandardOutput(STDOUT_FILENO, flags.help);
  if (flags.command == Flags::kDevices) return WriteStandardOutput(STDOUT_FILENO, DeviceTable());
  if (flags.command == Flags::kOpt) return OptCommand(flags);
  if (flags.command == Flags::kJava) return JavaCommand(flags);

  const int output = flags.command == Flags::kRun ? ReserveStandardOutput() : STDOUT_FILENO;
  SUNDA_ASSIGN_OR_RETURN(const std::unique_ptr<Embedding> embedding, OpenProgram(flags));
  return flags.command == Flags::kRun ? RunCommand(flags, *embedding, output)
                                      : CompileCommand(flags, *embedding);
}

int ExitStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kOk: return 0;
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kNotFound:
    case absl::StatusCode::kUnavailable:
    case absl::StatusCode::kFailedPrecondition: return 2;
    default: return 1;
  }
}

}  // namespace
}  // namespace sunda::tools

int main(int argc, char** argv) {
  const absl::Status status = sunda::tools::Main(argc, argv);
  if (!status.ok()) std::fprintf(stderr, "sunda: %s\n", std::string(status.message()).c_str());
  if (absl::IsUnimplemented(status)) {
    std::fputs(
        "  move that out of the method or into a rarely taken branch, or run it with "
        "--device interp\n",
        stderr);
  }
  return sunda::tools::ExitStatusOf(status.code());
}
