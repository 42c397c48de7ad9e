// A method that is installed on a device, and called like any other.
//
//   SUNDA_ASSIGN_OR_RETURN(auto device, OpenDevice("auto"));
//   SUNDA_ASSIGN_OR_RETURN(auto saxpy,
//                          ExternalMethod::Install(program, method, device, {.dimensions = 1}));
//   SUNDA_ASSIGN_OR_RETURN(Outcome outcome, saxpy->Launch(host, arguments, {n, 1, 1}));
//
// Code is compiled by the first call that needs it, for the arguments that it sees. A launch goes
// in rounds: choose a variant, gather and pin its arrays, run items in index order until some
// leave the kernel, unpin, and finish those in the interpreter.
//
// Each item runs exactly once. If items throw, the outcome has the exception of the lowest, every
// lower item has completed, and a higher one has either finished or never started. Items are
// ordered by z, then y, then x.

#ifndef SUNDA_RUNTIME_EXTERNAL_METHOD_H_
#define SUNDA_RUNTIME_EXTERNAL_METHOD_H_

#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "compiler/observer.h"
#include "graph/program.h"
#include "phases/prologue.h"
#include "runtime/device.h"
#include "runtime/host.h"

namespace sunda {

struct InstallOptions {
  // How many of the method's last parameters are the item's indices, x first. 0 is a plain call.
  int dimensions = 0;
  bool verify = false;  // As in CompileOptions.
  Observer observer;    // Sees the compilation of each variant.
};

// Its references are new handles, which the caller owns.
struct Outcome {
  Value result;             // Of a plain call that returned.
  Value exception;          // Null unless the method threw.
  uint64_t host_items = 0;  // How many items the interpreter finished: all, on device "interp".

  bool threw() const { return exception.bits != 0; }
};

// Several threads may call one method at once, each with its own Host.
//
// An error means that nothing has happened, so the embedder may run the method itself:
//   kInvalidArgument                    the arguments or the range do not fit the method
//   kUnimplemented, kResourceExhausted  the method is refused, or the device is too small
//   any other                           the device failed
// The one exception is kDataLoss: the device failed after the launch had had effects.
class ExternalMethod {
 public:
  // `program` must outlive the result.
  static absl::StatusOr<std::unique_ptr<ExternalMethod>> Install(Program& program,
                                                                 const Method& method,
                                                                 std::shared_ptr<Device> device,
                                                                 InstallOptions options = {});
  ~ExternalMethod();

  // For a method with no dimensions. Arguments are in Value's canonical form.
  absl::StatusOr<Outcome> Call(Host& host, std::span<const Value> arguments) {
    return Launch(host, arguments, {1, 1, 1});
  }

  // Runs an item for each index below `extent`, which is 1 in the dimensions that the method does
  // not have. `arguments` are without the indices. There may be up to 2^63 - 1 items, or none.
  absl::StatusOr<Outcome> Launch(Host& host, std::span<const Value> arguments, Extent extent);

  const Method& method() const;
  int dimensions() const;
  Device& device() const;
  // How many variants have been compiled so far.
  int compilation_count() const;

 private:
  struct State;
  class Invocation;

  explicit ExternalMethod(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_EXTERNAL_METHOD_H_
