// The command line of `sunda`.

#ifndef SUNDA_TOOLS_FLAGS_H_
#define SUNDA_TOOLS_FLAGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "dump/dump.h"

namespace sunda::tools {

struct Flags {
  enum Command : uint8_t { kHelp, kDevices, kCompile, kOpt, kRun, kJava };

  Command command = kHelp;
  std::string help;

  // The program is either a file of IR or the classes on a class path.
  std::optional<std::string> sir_file;
  std::string class_path;
  std::string method;

  std::optional<DumpOptions> dump;

  // compile and opt
  std::string target;
  int dimensions = 0;
  std::optional<std::string> output;
  bool time = false;
  std::vector<std::string> phases;

  // run and java
  std::string device = "auto";
  std::vector<std::string> arguments;

  // run
  std::vector<int32_t> range;  // Empty for a plain call.
  bool check = false;

  // java
  bool require = false;
  bool relaxed = false;
  bool verbose = false;
  std::optional<std::string> report;
};

// `words` are without the command's own name. An error is kInvalidArgument.
absl::StatusOr<Flags> ParseFlags(std::vector<std::string> words);

}  // namespace sunda::tools

#endif  // SUNDA_TOOLS_FLAGS_H_
