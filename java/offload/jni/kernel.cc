#include "java/offload/jni/kernel.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace sunda::offload {

absl::StatusOr<std::unique_ptr<JavaKernel>> JavaKernel::Install(
    java::JavaProgram& program, const Definition& definition, const std::shared_ptr<Device>& device,
    const InstallOptions& options) {
  std::unique_ptr<JavaKernel> kernel(new JavaKernel(program, options.policy.shares_heap));
  Program* source = &kernel->callers_;
  const Method* method = definition.steps.front().method;
  if (definition.is_fused) {
    kernel->fused_ = std::make_unique<FusedKernel>(*source, definition.steps, definition.fold);
    source = kernel->fused_.get();
    method = &kernel->fused_->method();
  }
  kernel->parameters_ =
      std::span(method->parameters).first(method->parameters.size() - options.dimensions);
  if (definition.is_fused && kernel->fused_->is_reduction()) {
    SUNDA_RETURN_IF_ERROR(kernel->InstallReduction(definition.is_order_free, device, options));
    return kernel;
  }
  if (method->result.kind != Kind::kVoid) kernel->word_kinds_ = {method->result.kind};
  SUNDA_ASSIGN_OR_RETURN(kernel->method_,
                         ExternalMethod::Install(*source, *method, device, options));
  return kernel;
}

absl::Status JavaKernel::InstallReduction(bool is_order_free, const std::shared_ptr<Device>& device,
                                          const InstallOptions& options) {
  Reducer reducer = fused_->AsReducer();
  reducer.is_commutative |= is_order_free;
  reducer.array_class = [&symbols = java_.symbols()](Kind element) -> const Class& {
    return element == Kind::kRef ? symbols.JdkClass("[Ljava/lang/Object;")
                                 : symbols.ArrayOf(element);
  };
  word_kinds_ = reducer.words;
  SUNDA_ASSIGN_OR_RETURN(reduction_, Reduction::Install(callers_, reducer, device, options));
  return absl::OkStatus();
}

absl::StatusOr<bool> JavaKernel::Prepare(Host& host, std::span<const Value> arguments,
                                         Extent extent, const LaunchOptions& options) {
  SUNDA_RETURN_IF_ERROR(reduction_ != nullptr
                            ? reduction_->Prepare(host, arguments, extent[0], options)
                            : method_->Prepare(host, arguments, extent, options));
  ExamineNewCode();
  return synchronizes_.load();
}

void JavaKernel::ExamineNewCode() {
  const ExternalMethod& items = reduction_ != nullptr ? reduction_->first_stage() : *method_;
  const int count = items.compilation_count();
  if (count == examined_compilations_) return;
  const std::shared_ptr<const CompilationResult> compiled = items.latest_compilation();
  if (!compiled->kernel.heap.updates.empty()) synchronizes_ = true;
  if (!compiled->kernel.exits.empty()) {
    Findings findings = callers_.Search();
    if (findings.has_flag) has_flag_ = true;
    if (hides_interpreter_ && findings.caller_sensitive_call) {
      caller_sensitive_call_.Offer(*std::move(findings.caller_sensitive_call));
    }
  }
  examined_compilations_ = count;
}

absl::StatusOr<ReductionOutcome> JavaKernel::Launch(Host& host, std::span<const Value> arguments,
                                                    Extent extent, LaunchOptions options) {
  ExamineNewCode();  // Another thread may be half way through Prepare.
  options.sharing.may_repeat_stores = !has_flag_;
  if (fused_ != nullptr) options.work_arrays = arguments.last(fused_->buffer_count());
  const std::string* sensitive_call = caller_sensitive_call_.get();
  if (sensitive_call != nullptr) options.sharing.resumption = Resumption::kNothing;
  absl::StatusOr<ReductionOutcome> outcome = Run(host, arguments, extent, options);
  if (!outcome.ok() || outcome->obstacle != Obstacle::kResumption) return outcome;
  // Otherwise another thread may launch it.
  if (options.sharing.resumption != Resumption::kNoHostCalls) {
    outcome->interruption = absl::UnimplementedError(
        absl::StrCat(sensitive_call != nullptr ? *sensitive_call
                                               : "an item may deoptimize with a loop still to run",
                     ", after it may have updated what it reads; move that before the update"));
  }
  return outcome;
}

absl::StatusOr<ReductionOutcome> JavaKernel::Run(Host& host, std::span<const Value> arguments,
                                                 Extent extent, const LaunchOptions& options) {
  if (reduction_ != nullptr) return reduction_->Reduce(host, arguments, extent[0], options);
  SUNDA_ASSIGN_OR_RETURN(Outcome outcome, method_->Launch(host, arguments, extent, options));
  const bool has_word = !word_kinds_.empty() && !outcome.threw() && outcome.started_items != 0 &&
                        outcome.handed_back.empty();
  ReductionOutcome result = {std::move(outcome)};
  if (has_word) result.words = {result.result};
  return result;
}

}  // namespace sunda::offload
