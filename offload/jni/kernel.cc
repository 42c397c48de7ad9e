#include "offload/jni/kernel.h"

#include <utility>

#include "base/status.h"
#include "runtime/scoped_view.h"

namespace sunda::offload {

JavaKernel::JavaKernel(java::JavaProgram& program, const Method& method, InstallOptions options)
    : java_(program), method_(method), options_(std::move(options)) {
  if (method.result.kind != Kind::kVoid) word_kinds_ = {method.result.kind};
}

JavaKernel::JavaKernel(java::JavaProgram& program, const std::vector<Step>& steps, Fold fold,
                       const Class* function, InstallOptions options)
    : java_(program),
      fused_(std::make_unique<FusedKernel>(program, steps, fold)),
      method_(fused_->method()),
      options_(std::move(options)) {
  if (fold != Fold::kNone) word_kinds_ = fused_->AsReducer().words;
  if (fold != Fold::kOperator) return;
  const Method* operation = program.Dispatch(*steps.back().method, *function);
  has_commutative_operator_ = operation != nullptr && IsCommutative(program, *operation);
}

std::span<const Declared> JavaKernel::parameters() const {
  return std::span(method_.parameters).first(method_.parameters.size() - options_.dimensions);
}

absl::StatusOr<Survey> JavaKernel::TakeSurvey(Host& host, std::span<const Value> arguments,
                                              Extent extent) {
  std::vector<ScopedView::Load> loads;
  ScopedView view(host, loads);
  const sunda::Launch sample = {arguments, extent, &view};
  CompileOptions options = {
      .dimensions = options_.dimensions, .sample = &sample, .policy = options_.policy};
  absl::StatusOr<Survey> survey = offload::TakeSurvey(program(), method_, options);
  if (survey.ok() || !options_.observer) return survey;
  // A dump shows the compilations that run, and those that are refused.
  options.observer = options_.observer;
  return offload::TakeSurvey(program(), method_, options);
}

const Class& JavaKernel::ArrayClassOf(Kind element) const {
  java::SymbolTable& symbols = java_.symbols();
  return element == Kind::kRef ? symbols.JdkClass("[Ljava/lang/Object;") : symbols.ArrayOf(element);
}

absl::Status JavaKernel::Install(const std::shared_ptr<Device>& device, uint32_t warm_up_items) {
  InstallOptions options = options_;
  options.warm_up_items = warm_up_items;
  Installed installed;
  if (fused_ == nullptr || fused_->fold() == Fold::kNone) {
    SUNDA_ASSIGN_OR_RETURN(installed.method,
                           ExternalMethod::Install(program(), method_, device, options));
  } else {
    Reducer reducer = fused_->AsReducer();
    reducer.is_commutative |= has_commutative_operator_;
    reducer.array_class = [this](Kind element) -> const Class& { return ArrayClassOf(element); };
    SUNDA_ASSIGN_OR_RETURN(installed.reduction,
                           Reduction::Install(java_, reducer, device, options));
  }
  installed_.Offer(std::move(installed));
  return absl::OkStatus();
}

absl::StatusOr<ReductionOutcome> JavaKernel::Launch(Host& host, std::span<const Value> arguments,
                                                    Extent extent, const LaunchOptions& options) {
  const Installed& installed = *installed_.get();
  if (installed.reduction != nullptr) {
    return installed.reduction->Reduce(host, arguments, extent[0], options);
  }
  SUNDA_ASSIGN_OR_RETURN(const Outcome outcome,
                         installed.method->Launch(host, arguments, extent, options));
  if (outcome.threw() || word_kinds_.empty()) return ReductionOutcome{outcome};
  return ReductionOutcome{outcome, {outcome.result}};
}

}  // namespace sunda::offload
