// The two kernels of a reduction, as methods that are added to the client's program.
//
// Each takes the reduction's arguments, then:
//
//   an array for each word   where the partial results are
//   marks                    an i32 array: 1 for each partial result that has a value
//   failure                  if it is interleaved: an array of one reference
//   first, count             the indices, or the partial results, that it is to fold
//   trips                    how many of them make a run
//   to                       where the first run's partial result goes
//
// Runs are consecutive, one for each x, unless they are interleaved. Then the indices are laid out
// in lines of `width`, and the item (x, y) takes column x of `trips` lines from line y * trips on.
// The last line, if it is not full, goes to the last y. No run is empty, so a kernel whose every
// index would deoptimize is refused like any other.
//
// Interleaved runs do not fail in index order. So one that throws notes its exception in `failure`
// and its index in `marks[0]`, if that is the lowest so far, and returns, and the runs beside it go
// on. An exception is let out, to end the launch, only when a lower y has failed. All that happens
// in the interpreter, one item at a time.

#ifndef SUNDA_RUNTIME_LAUNCH_REDUCTION_KERNELS_H_
#define SUNDA_RUNTIME_LAUNCH_REDUCTION_KERNELS_H_

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/program.h"
#include "runtime/forwarding_program.h"
#include "runtime/reducer.h"

namespace sunda {

class ReductionKernels final : public ForwardingProgram {
 public:
  // Where the partial results start in their arrays.
  static constexpr int32_t kFirstPartial = 1;

  // Runs of items are interleaved if `width`, a power of two, is more than 1.
  static absl::StatusOr<std::unique_ptr<ReductionKernels>> Write(Program& client,
                                                                 const Reducer& reducer,
                                                                 int32_t width);

  const Method& of_items() const { return of_items_.method; }
  const Method& of_partials() const { return of_partials_.method; }

 private:
  struct Kernel {
    Method method;
    StructuredGraph body;
  };

  explicit ReductionKernels(Program& client) : ForwardingProgram(client) {}

  const StructuredGraph* OwnBody(const Method& method) const override;

  Kernel of_items_;
  Kernel of_partials_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_LAUNCH_REDUCTION_KERNELS_H_
