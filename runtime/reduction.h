// A reduction that is installed on a device.
//
//   SUNDA_ASSIGN_OR_RETURN(Reducer reducer, Reducer::Of(product_at, add));
//   reducer.is_commutative = true;
//   SUNDA_ASSIGN_OR_RETURN(auto dot, Reduction::Install(program, reducer, device));
//   SUNDA_ASSIGN_OR_RETURN(ReductionOutcome outcome, dot->Reduce(host, arguments, n));
//   const double sum = outcome.words.empty() ? 0 : outcome.words[0].f64();
//
// It is made of ordinary launches. In the first, each work item folds a run of indices and stores a
// partial result in an array of the host's. The others fold runs of partial results, until there is
// one. So a run that deoptimizes is finished by the interpreter like any other item.
//
// The operator is applied to the items' values and to nothing else, so it needs no identity. How
// they are grouped depends on their number and on whether the device is a GPU, and never on timing.
//
// The contract is a launch's. Each index runs exactly once. If some throw, the outcome has the
// exception of the lowest, every lower index has completed, and a higher one has either finished or
// never started.

#ifndef SUNDA_RUNTIME_REDUCTION_H_
#define SUNDA_RUNTIME_REDUCTION_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/external_method.h"
#include "runtime/reducer.h"

namespace sunda {

// `started_items` counts indices. `host_items` and `exits` count runs. `result` is not used.
// Only a commutative reduction hands back: all the indices of a run, whose values the words lack.
struct ReductionOutcome : Outcome {
  // Empty if it threw, or if no index had a value. References are new handles, which the caller
  // owns.
  std::vector<Value> words;
};

// Threads and errors are as for an ExternalMethod.
class Reduction {
 public:
  // `program`, and the symbols that `reducer` names, must outlive the result. `options.dimensions`
  // is not read.
  static absl::StatusOr<std::unique_ptr<Reduction>> Install(Program& program,
                                                            const Reducer& reducer,
                                                            const std::shared_ptr<Device>& device,
                                                            InstallOptions options = {});
  ~Reduction();

  // Over the indices from `options.first_item` up to `end`. If it stops early, the words are those
  // of the first `started_items` of them.
  absl::StatusOr<ReductionOutcome> Reduce(Host& host, std::span<const Value> arguments, int32_t end,
                                          const LaunchOptions& options = {});

  // As ExternalMethod::Prepare.
  absl::Status Prepare(Host& host, std::span<const Value> arguments, int32_t end,
                       const LaunchOptions& options = {});

  // The launch that runs the items, for its device, compilations and exits.
  const ExternalMethod& first_stage() const;

 private:
  struct State;
  class Invocation;

  // Gives the number of indices.
  absl::StatusOr<int32_t> Check(Host& host, std::span<const Value> arguments, int32_t end,
                                const LaunchOptions& options) const;

  explicit Reduction(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_REDUCTION_H_
