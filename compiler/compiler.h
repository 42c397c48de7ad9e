// Method, target and options in; CompilationResult out.

#ifndef SUNDA_COMPILER_COMPILER_H_
#define SUNDA_COMPILER_COMPILER_H_

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "abi/prologue.h"
#include "absl/status/statusor.h"
#include "backends/amd64/level.h"
#include "compiler/observer.h"
#include "compiler/result.h"
#include "graph/graph.h"
#include "graph/program.h"
#include "phases/policy.h"
#include "phases/suite.h"

namespace sunda {

enum class Architecture : uint8_t { kPtx, kHsail, kAmd64 };

struct Target {
  Architecture architecture = Architecture::kAmd64;
  // For PTX: the oldest GPU that is to run it, whose driver compiles it for any newer.
  int sm = 75;
  amd64::Level level = amd64::Level::kAvx2;
};

struct CompileOptions {
  // How many of the method's last parameters are the item's indices, x first. 0 is a plain call.
  int dimensions = 0;

  // A launch that the kernel must accept, and is specialized to. Without one, the kernel assumes
  // whatever a prologue can check and a well-behaved launch would meet.
  const Launch* sample = nullptr;
  // The integer arguments that take the sample's values as constants, by index.
  std::span<const uint32_t> constant_arguments;
  // Likewise the integer fields that the prologue reads, of objects such as a closure.
  std::function<bool(const Field&)> is_constant_field;

  // If false the prologue checks nothing, and the kernel accepts every launch.
  bool assume = true;
  // If false, arrays that the kernel reaches through the heap may be any of those that it writes.
  bool separate_regions = true;
  // If false, snippets handle every input on the device: no exit has the cause kSpeculation.
  bool speculate = true;

  Policy policy;
  Suite suite;

  bool verify = false;       // Runs a verifier after each pass.
  bool time_phases = false;  // Fills CompilationResult::phase_times.
  std::function<void(std::string_view phase, const StructuredGraph&)> after_phase;
  Observer observer;
};

// kInvalidArgument, unless the method's last parameters can be that many indices.
absl::Status CheckDimensions(const Method& method, int dimensions);

// A method that cannot run on a device is refused with kUnimplemented, and one that is past a limit
// with kResourceExhausted; the message starts with the source position. Options that do not fit the
// method give kInvalidArgument. The same input always gives the same bytes.
absl::StatusOr<CompilationResult> Compile(Program& program, const Method& method,
                                          const Target& target, const CompileOptions& options);

}  // namespace sunda

#endif  // SUNDA_COMPILER_COMPILER_H_
