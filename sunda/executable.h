// A function that is installed on a device, for a caller that knows its type only at run time.
// callable.h has the typed form, and failure.h the meaning of an error.
//
// Code is compiled by the first launch that needs it, for the arguments that it sees. A launch runs
// each work item exactly once, with the result that the interpreter would give. If items raise
// errors, the caller gets that of the lowest, every lower item has completed, and a higher one has
// either finished or never started. Nothing is running once a launch has returned.

#ifndef SUNDA_SUNDA_EXECUTABLE_H_
#define SUNDA_SUNDA_EXECUTABLE_H_

#include <concepts>
#include <cstdint>
#include <future>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "dump/dump.h"
#include "phases/policy.h"
#include "phases/suite.h"
#include "runtime/discovery.h"
#include "sunda/datum.h"
#include "sunda/module.h"

namespace sunda::inline v1 {

// How a function is compiled. It is a plain value, so a choice reaches no other function.
struct Options {
  // How much is inlined. The profile is always the module's.
  Policy policy;
  // The language's own phases: see core.h.
  Suite suite;
  // So many work items run in the interpreter first, which counts their branches.
  uint32_t warm_up_items = 0;
  // Checks the graph after each phase.
  bool verify = false;
  // If it has a directory, what each phase did is written there.
  DumpOptions dump;
};

// The indices of a launch: there is a work item for each (x, y, z) below these, ordered by z, then
// y, then x. Each is at most 2^31 - 1, and 1 in a dimension that the function does not have.
struct Range {
  // From integers of any types.
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  Range(X x, Y y = 1, Z z = 1)  // NOLINT(google-explicit-constructor)
      : x(static_cast<int64_t>(x)), y(static_cast<int64_t>(y)), z(static_cast<int64_t>(z)) {}

  int64_t x;
  int64_t y;
  int64_t z;
};

// How a launch went.
struct Result {
  // What a plain call returned, or a reduction gave. Void otherwise, and for an empty reduction.
  Datum value;
  // How many work items deoptimized and were finished by the interpreter.
  uint64_t host_items = 0;
  // Why the device gave up part of the way through, if it did. The interpreter ran the rest.
  absl::Status interruption;
};

// Whether a reduction's operator commutes. One that does lets neighbouring threads take
// neighbouring indices, which is several times as fast.
enum class Commutes : bool { kNo, kYes };

// Copies share the compiled code, and keep the device open. Any number of threads may launch at
// once.
class Executable {
 public:
  // The last `dimensions` parameters, up to three i32s, are a work item's indices, x first. With
  // none the function is called once, and may give a result. OpenDevice("auto") gives a device.
  static absl::StatusOr<Executable> Install(const Function& function,
                                            const std::shared_ptr<Device>& device, int dimensions,
                                            const Options& options = {});

  // A launch of one dimension that joins the results of `item(arguments..., x)`, in order, with the
  // associative `combine(left, right)`. How they are grouped never depends on timing.
  static absl::StatusOr<Executable> InstallReduction(const Function& item, const Function& combine,
                                                     Commutes commutes,
                                                     const std::shared_ptr<Device>& device,
                                                     const Options& options = {});

  Executable(const Executable&) = default;
  Executable& operator=(const Executable&) = default;

  // Calls a function that has no indices.
  absl::StatusOr<Result> Call(std::span<const Datum> arguments) const;
  // Launches, and waits. `arguments` are without the indices. For a plain call the range is 1.
  absl::StatusOr<Result> Run(std::span<const Datum> arguments, Range range) const;
  // Launches on another thread, in no order with other launches. The caller must leave the
  // arguments' elements alone until the future is ready; destroying it waits too.
  [[nodiscard]] std::future<absl::StatusOr<Result>> Start(std::vector<Datum> arguments,
                                                          Range range) const;

  // The function, or a reduction's `item`.
  const Function& function() const;
  // Whether InstallReduction made it.
  bool is_reduction() const;
  // How often it has been compiled so far.
  int compilation_count() const;

 private:
  template <typename Signature>
  friend class Callable;
  struct State;

  // Call, for scalars whose types are known to be right. It spares a tiny call a third of its time.
  absl::StatusOr<Value> CallWithScalars(std::span<const Value> arguments) const;

  explicit Executable(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

// kInvalidArgument, unless `function` has that result, and its parameters start with those.
absl::Status CheckSignature(const Function& function, std::span<const ValueType> parameters,
                            ValueType result);

}  // namespace sunda::inline v1

#endif  // SUNDA_SUNDA_EXECUTABLE_H_
