// A method that is installed on a device, and called like any other.
//
//   SUNDA_ASSIGN_OR_RETURN(auto device, OpenDevice("auto"));
//   SUNDA_ASSIGN_OR_RETURN(auto saxpy,
//                          ExternalMethod::Install(program, method, device, {.dimensions = 1}));
//   SUNDA_ASSIGN_OR_RETURN(Outcome outcome, saxpy->Launch(host, arguments, {n, 1, 1}));
//
// Code is compiled by the first call that needs it, for the arguments that it sees. A launch goes
// in rounds: choose a variant, gather its objects and pin its arrays, run items in index order
// until some deoptimize, unpin, write back, and finish those in the interpreter.
//
// Each item runs exactly once. If items throw, the outcome has the exception of the lowest, every
// lower item has completed, and a higher one has either finished or never started. Items are
// ordered by z, then y, then x.

#ifndef SUNDA_RUNTIME_EXTERNAL_METHOD_H_
#define SUNDA_RUNTIME_EXTERNAL_METHOD_H_

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "abi/prologue.h"
#include "absl/status/statusor.h"
#include "compiler/observer.h"
#include "compiler/result.h"
#include "graph/program.h"
#include "phases/policy.h"
#include "phases/suite.h"
#include "runtime/device.h"
#include "runtime/host.h"
#include "runtime/sharing.h"

namespace sunda {

struct InstalledMethod;

struct InstallOptions {
  // How many of the method's last parameters are the item's indices, x first. 0 is a plain call.
  int dimensions = 0;
  bool verify = false;  // As in CompileOptions.
  Observer observer;    // Sees the compilation of each variant.

  Policy policy;  // For every compilation, but that its `profile` is replaced by the one below.
  Suite suite;    // For every compilation.
  // What the interpreter adds to and the compiler reads. It may have been filled, may be shared,
  // and must outlive the method. If null, the method has one of its own.
  Profile* profile = nullptr;
  // So many items run in the interpreter, counting branches, before any runs on the device. If
  // Prepare comes first it only rehearses them, and only for a kernel that allocates.
  uint32_t warm_up_items = 0;
  // Integer arguments will differ from launch to launch, so no variant makes constants of them.
  bool arguments_vary = false;
};

struct LaunchOptions {
  // The items before this one are not run. Item numbers are x + extent[0] * (y + extent[1] * z).
  uint64_t first_item = 0;
  // Start no more items once many have deoptimized, or at an Outcome::interruption: the caller
  // runs the rest, faster than the interpreter would.
  bool may_stop_early = false;
  // Arrays in which items only store what they would store again if they ran twice, and which
  // nobody else sees. A failure that has touched no others has had no effect.
  std::span<const Value> work_arrays;

  // On `cpu`: the most threads to use, the caller's included. 0 is no limit.
  int max_threads = 0;
  // On `cpu`: arrays are unpinned and pinned again about this often, between items. 0 is never.
  std::chrono::microseconds max_pin_time{0};

  bool measure = false;  // Fills Costs::copy_time and Costs::kernel_time.
  Sharing sharing;
};

struct Costs {
  std::chrono::nanoseconds compile_time{0};  // Loading the code included.
  std::chrono::nanoseconds copy_time{0};     // Gathering, pinning, copying and writing back.
  std::chrono::nanoseconds kernel_time{0};
  // The launch heap counts on every device, and arrays where they are copied.
  uint64_t bytes_to_device = 0;
  uint64_t bytes_from_device = 0;
};

// Its references are new handles, which the caller owns.
struct Outcome {
  Value result;              // Of a plain call that returned.
  Value exception;           // Null unless the method threw.
  uint64_t failed_item = 0;  // The one that threw it.
  uint64_t host_items = 0;   // How many items the interpreter finished: all, on device "interp".
  // How many items have run, from LaunchOptions::first_item on. Unless one threw or the launch
  // stopped early, that is all of them.
  uint64_t started_items = 0;
  std::array<uint64_t, kExitCauseCount> exits = {};  // How many items deoptimized, by cause.
  Costs costs;
  // The most items, or trips of a loop that branches, that a kernel ran side by side on the CPU.
  int lanes = 1;
  // The refusal or failure, if any, that ended the device's part after some items had completed.
  // The others have run in the interpreter, unless the launch stopped early.
  absl::Status interruption;
  Obstacle obstacle = Obstacle::kNone;
  // In increasing order. They count as started, and the caller must run each, even after a throw.
  std::vector<uint64_t> handed_back;

  uint64_t exits_for(ExitCause cause) const { return exits[static_cast<size_t>(cause)]; }
  bool threw() const { return exception.bits != 0; }
};

// Several threads may call one method at once, each with its own Host.
//
// An error means that nothing has happened, so the embedder may run the method itself:
//   kInvalidArgument                    the arguments or the range do not fit the method
//   kUnimplemented, kResourceExhausted  the method is refused, or the device is too small
//   any other                           the device failed
// The one exception is kDataLoss: the device failed, or the host ran out of memory for the kernel's
// objects, when some items' effects may have reached the host only in part.
class ExternalMethod {
 public:
  // `program` must outlive the result.
  static absl::StatusOr<std::unique_ptr<ExternalMethod>> Install(
      Program& program, const Method& method, std::shared_ptr<Device> device,
      const InstallOptions& options = {});
  ~ExternalMethod();

  // For a method with no dimensions. Arguments are in Value's canonical form.
  absl::StatusOr<Outcome> Call(Host& host, std::span<const Value> arguments) {
    return Launch(host, arguments, {1, 1, 1});
  }

  // Runs an item for each index below `extent`, which is 1 in the dimensions that the method does
  // not have. `arguments` are without the indices. There may be up to 2^63 - 1 items, or none.
  absl::StatusOr<Outcome> Launch(Host& host, std::span<const Value> arguments, Extent extent,
                                 const LaunchOptions& options = {});

  // Compiles the variant that the launch would take, and runs nothing. Any thread may do this while
  // others launch, or run the items themselves.
  absl::Status Prepare(Host& host, std::span<const Value> arguments, Extent extent,
                       const LaunchOptions& options = {});

  const Method& method() const;
  int dimensions() const;
  Device& device() const;
  // How many variants have been compiled so far.
  int compilation_count() const;
  // The last of them, with its exits and its `forced_exit_count`; null if there is none.
  std::shared_ptr<const CompilationResult> latest_compilation() const;

 private:
  // Gives the item at which the launch ends.
  absl::StatusOr<uint64_t> Check(Host& host, std::span<const Value> arguments, Extent extent,
                                 const LaunchOptions& options) const;

  explicit ExternalMethod(std::unique_ptr<InstalledMethod> installed);

  std::unique_ptr<InstalledMethod> installed_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_EXTERNAL_METHOD_H_
