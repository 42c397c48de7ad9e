#include "sunda/executable.h"

#include <string>
#include <utility>

#include "absl/container/fixed_array.h"
#include "absl/strings/str_cat.h"
#include "base/float_mode.h"
#include "base/status.h"
#include "runtime/external_method.h"
#include "runtime/reduction.h"
#include "runtime/support/object_pool.h"
#include "sunda/impl/heap_host.h"
#include "sunda/impl/ssa.h"

namespace sunda::inline v1 {
namespace {

template <typename... Parts>
[[gnu::cold, gnu::noinline]] absl::Status Invalid(const Function& function, const Parts&... parts) {
  return library::ErrorIn(function, function.line, absl::StrCat(parts...));
}

absl::Status NeedsRange(const Function& function) {
  return Invalid(function, "it has indices, so it needs a launch over a range");
}

absl::StatusOr<InstallOptions> Prepare(const Function& function, int dimensions,
                                       const Options& options) {
  SUNDA_RETURN_IF_ERROR(CheckDimensions(function, dimensions));
  for (const ValueType type : std::span(function.parameter_types).last(dimensions)) {
    if (type != kI32) return Invalid(function, "an index must be i32, not ", type.ToString());
  }
  InstallOptions install = {.dimensions = dimensions, .verify = options.verify};
  install.policy = options.policy;
  install.suite = options.suite;
  install.profile = &function.module->profile();
  install.warm_up_items = options.warm_up_items;
  if (!options.dump.directory.empty()) {
    SUNDA_ASSIGN_OR_RETURN(install.observer, OpenDump(options.dump));
  }
  return install;
}

absl::StatusOr<Extent> ExtentOf(const Function& function, Range range) {
  Extent extent;
  for (size_t d = 0; const int64_t count : {range.x, range.y, range.z}) {
    if (count < 0 || count > INT32_MAX) {
      return Invalid(function, "an index has a range of 0 to ", INT32_MAX, ", not ", count);
    }
    extent[d++] = static_cast<int32_t>(count);
  }
  return extent;
}

std::shared_ptr<HeapHost> HeapOf(std::span<const Datum> arguments) {
  for (const Datum& argument : arguments) {
    if (!argument.type().is_reference()) continue;
    if (std::shared_ptr<HeapHost> host = HeapHost::Of(argument)) return host;
  }
  return nullptr;
}

// An empty heap, for a launch whose arguments have no objects. Making one would take longer than a
// tiny call, so it goes back to the pool unless the launch has used it.
class SpareHeap {
 public:
  using Pool = ObjectPool<std::shared_ptr<HeapHost>>;

  SpareHeap(Pool& pool, Module& module) : host_(pool) {
    if (*host_ == nullptr) *host_ = std::make_shared<HeapHost>(module);
  }
  ~SpareHeap() {
    if (!(*host_)->is_unused()) *host_ = nullptr;
  }

  HeapHost& operator*() const { return **host_; }

 private:
  const Pool::Lease host_;
};

}  // namespace

struct Executable::State {
  static constexpr size_t kSpareHeaps = 32;

  absl::StatusOr<Result> RunIn(HeapHost& host, std::span<const Datum> arguments,
                               Extent extent) const;
  // These run in the host's turn.
  absl::StatusOr<Result> Launch(HeapHost& host, std::span<const Value> values, Extent extent) const;
  absl::StatusOr<Result> Reduce(HeapHost& host, std::span<const Value> values, Extent extent) const;

  const ExternalMethod& kernel() const { return method ? *method : reduction->first_stage(); }

  const Function& function;
  int dimensions;
  std::unique_ptr<ExternalMethod> method;  // Or else the next.
  std::unique_ptr<Reduction> reduction;
  mutable SpareHeap::Pool spare_heaps{kSpareHeaps};
};

absl::StatusOr<Result> Executable::State::RunIn(HeapHost& host, std::span<const Datum> arguments,
                                                Extent extent) const {
  const StandardFloatMode mode;
  HeapHost::Turn turn(host, &kernel().device());
  absl::FixedArray<Value> values(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const absl::StatusOr<Value> value = turn.Import(arguments[i], function.parameter_types[i]);
    if (!value.ok()) return Invalid(function, "argument ", i + 1, " ", value.status().message());
    values[i] = *value;
  }
  absl::StatusOr<Result> result =
      method ? Launch(host, values, extent) : Reduce(host, values, extent);
  if (absl::Status lost = turn.Finish(); !lost.ok()) result = std::move(lost);
  return result;
}

absl::StatusOr<Result> Executable::State::Launch(HeapHost& host, std::span<const Value> values,
                                                 Extent extent) const {
  const absl::StatusOr<Outcome> outcome = method->Launch(host, values, extent);
  if (!outcome.ok()) return outcome.status();
  if (outcome->threw()) return host.ExportException(outcome->exception);
  return Result{dimensions == 0 ? host.Export(outcome->result, function.result_type) : Datum(),
                outcome->host_items, outcome->interruption};
}

absl::StatusOr<Result> Executable::State::Reduce(HeapHost& host, std::span<const Value> values,
                                                 Extent extent) const {
  if (extent[1] != 1 || extent[2] != 1) return Invalid(function, "a reduction has one index");
  SUNDA_ASSIGN_OR_RETURN(const ReductionOutcome outcome,
                         reduction->Reduce(host, values, extent[0]));
  if (outcome.threw()) return host.ExportException(outcome.exception);
  return Result{
      outcome.words.empty() ? Datum() : host.Export(outcome.words[0], function.result_type),
      outcome.host_items, outcome.interruption};
}

absl::StatusOr<Executable> Executable::Install(const Function& function,
                                               const std::shared_ptr<Device>& device,
                                               int dimensions, const Options& options) {
  SUNDA_ASSIGN_OR_RETURN(const InstallOptions install, Prepare(function, dimensions, options));
  SUNDA_ASSIGN_OR_RETURN(auto method,
                         ExternalMethod::Install(*function.module, function, device, install));
  return Executable(std::make_shared<State>(function, dimensions, std::move(method)));
}

absl::StatusOr<Executable> Executable::InstallReduction(const Function& item,
                                                        const Function& combine, Commutes commutes,
                                                        const std::shared_ptr<Device>& device,
                                                        const Options& options) {
  SUNDA_ASSIGN_OR_RETURN(const InstallOptions install, Prepare(item, 1, options));
  const ValueType type = item.result_type;
  if (combine.module != item.module) return Invalid(combine, item.name, " is of another module");
  if (combine.result_type != type || combine.parameter_types != std::vector{type, type}) {
    return Invalid(combine, "to combine the results of ", item.name, " it must take two ",
                   type.ToString(), " and give one");
  }
  SUNDA_ASSIGN_OR_RETURN(Reducer reducer, Reducer::Of(item, combine));
  reducer.is_commutative = commutes == Commutes::kYes;
  SUNDA_ASSIGN_OR_RETURN(auto reduction,
                         Reduction::Install(*item.module, reducer, device, install));
  return Executable(std::make_shared<State>(item, 1, nullptr, std::move(reduction)));
}

absl::StatusOr<Result> Executable::Call(std::span<const Datum> arguments) const {
  if (state_->dimensions == 0) return Run(arguments, 1);
  return NeedsRange(state_->function);
}

absl::StatusOr<Result> Executable::Run(std::span<const Datum> arguments, Range range) const {
  const Function& function = state_->function;
  const size_t expected = function.parameters.size() - state_->dimensions;
  if (arguments.size() != expected) {
    return Invalid(function, "a launch takes ", expected, " arguments, not ", arguments.size());
  }
  SUNDA_ASSIGN_OR_RETURN(const Extent extent, ExtentOf(function, range));
  if (const std::shared_ptr<HeapHost> host = HeapOf(arguments)) {
    if (&host->module() == function.module) return state_->RunIn(*host, arguments, extent);
    return Invalid(function, "an argument is in a heap of another module");
  }
  return state_->RunIn(*SpareHeap(state_->spare_heaps, *function.module), arguments, extent);
}

absl::StatusOr<Value> Executable::CallWithScalars(std::span<const Value> arguments) const {
  if (state_->dimensions != 0) return NeedsRange(state_->function);
  const StandardFloatMode mode;
  const SpareHeap heap(state_->spare_heaps, *state_->function.module);
  HeapHost::Turn turn(*heap, &state_->method->device());
  const absl::StatusOr<Outcome> outcome = state_->method->Call(*heap, arguments);
  const absl::Status status = !outcome.ok()      ? outcome.status()
                              : outcome->threw() ? (*heap).ExportException(outcome->exception)
                                                 : absl::OkStatus();
  SUNDA_RETURN_IF_ERROR(turn.Finish());
  return status.ok() ? absl::StatusOr<Value>(outcome->result) : status;
}

std::future<absl::StatusOr<Result>> Executable::Start(std::vector<Datum> arguments,
                                                      Range range) const {
  return std::async(std::launch::async, [self = *this, arguments = std::move(arguments), range] {
    return self.Run(arguments, range);
  });
}

const Function& Executable::function() const { return state_->function; }
bool Executable::is_reduction() const { return state_->reduction != nullptr; }
int Executable::compilation_count() const { return state_->kernel().compilation_count(); }

absl::Status CheckSignature(const Function& function, std::span<const ValueType> parameters,
                            ValueType result) {
  const std::vector<ValueType>& own = function.parameter_types;
  if (parameters.size() > own.size()) {
    return Invalid(function, "it has ", own.size(), " parameters, not ", parameters.size());
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (own[i].Accepts(parameters[i])) continue;
    return Invalid(function, "parameter ", i + 1, " is ", own[i].ToString(), ", not ",
                   parameters[i].ToString(),
                   parameters[i].Accepts(own[i]) ? "; declare it with ConstArrayOf" : "");
  }
  if (result == function.result_type) return absl::OkStatus();
  return Invalid(function, "the result is ", function.result_type.ToString(), ", not ",
                 result.ToString());
}

}  // namespace sunda::inline v1
