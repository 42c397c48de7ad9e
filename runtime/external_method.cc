#include "runtime/external_method.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "compiler/compiler.h"
#include "runtime/arguments.h"
#include "runtime/exit_records.h"
#include "runtime/interpreter.h"
#include "runtime/job.h"
#include "runtime/scratch_pool.h"
#include "runtime/variants.h"

namespace sunda {
namespace {

constexpr size_t kPooledScratches = 32;

struct Scratch {
  Prologue::Workspace workspace;
  LaunchHeap heap;
  std::vector<Value> statics;
};

// The host as prologues and the compiler see it. They do not release handles, so this does.
class ScopedView final : public HeapView {
 public:
  ScopedView(Host& host, std::vector<Value>& handles) : host_(host), handles_(handles) {}
  ~ScopedView() override {
    for (const Value handle : handles_) host_.Release(handle);
    handles_.clear();
  }

  int32_t Length(Value array) override { return host_.Length(array); }
  bool SameObject(Value a, Value b) override { return host_.SameObject(a, b); }
  bool Overlap(Value a, Value b) override { return host_.Overlap(a, b); }
  Value LoadStatic(const Field& field) override {
    return Keep(field.type.kind, host_.LoadStatic(field));
  }
  Value LoadField(Value object, const Field& field) override {
    return Keep(field.type.kind, host_.LoadField(object, field));
  }
  Value LoadReference(Value array, int32_t index) override {
    return Keep(Kind::kRef, host_.LoadReference(array, index));
  }
  const Class& ClassOf(Value object) override { return host_.ClassOf(object); }
  bool InstanceOf(Value object, const Class& type) override {
    return host_.InstanceOf(object, type);
  }
  size_t IdentityHash(Value object) override { return host_.IdentityHash(object); }

 private:
  Value Keep(Kind kind, Value value) {
    if (kind == Kind::kRef && value.bits != 0) handles_.push_back(value);
    return value;
  }

  Host& host_;
  std::vector<Value>& handles_;
};

}  // namespace

struct ExternalMethod::State {
  Program& program;
  const Method& method;
  std::shared_ptr<Device> device;
  int dimensions;
  std::optional<Variants> variants;  // Unless the device is the interpreter.
  ScratchPool<Scratch> scratches{kPooledScratches};
};

// One call or launch.
class ExternalMethod::Invocation {
 public:
  Invocation(State& state, Host& host, std::span<const Value> arguments, Extent extent,
             uint64_t items)
      : state_(state),
        host_(host),
        arguments_(arguments),
        extent_(extent),
        items_(items),
        interpreter_(state.program, host) {}

  absl::StatusOr<Outcome> Run(uint64_t first_item) {
    next_ = first_item;
    if (!state_.variants) InterpretRest();
    while (has_work()) {
      const uint64_t completed = next_;
      absl::Status status = RunRound(*state_.variants);
      if (status.ok()) continue;
      if (completed == 0 || absl::IsDataLoss(status)) return status;
      return absl::DataLossError(absl::StrCat(status.message(), "\n  the work items before number ",
                                              completed, " had already completed"));
    }
    outcome_.started_items = next_ - first_item;
    return outcome_;
  }

 private:
  bool has_work() const { return next_ < items_ && !outcome_.threw(); }

  // Each round reads the heap anew, because the items that the last one resumed may have changed
  // it.
  absl::Status RunRound(Variants& variants) {
    const ScratchPool<Scratch>::Lease scratch(state_.scratches);
    ScopedView view(host_, scratch->statics);
    const absl::StatusOr<Variant*> selected =
        variants.Select({arguments_, extent_, &view}, items_, scratch->workspace);
    if (!selected.ok()) {
      if (next_ == 0) return selected.status();
      InterpretRest();  // It is too late to refuse.
      return absl::OkStatus();
    }
    Variant& variant = **selected;
    const bool is_on_trial = variant.is_on_trial.load(std::memory_order_relaxed);
    if (&variant != last_variant_) slice_limit_ = is_on_trial ? 1 : items_;
    last_variant_ = &variant;

    const std::span<const Value> steps = scratch->workspace.values;
    scratch->heap.Gather(variant.compiled, state_.method, steps, host_);
    Job job = {variant.compiled.kernel, steps, scratch->heap, extent_, next_, items_, slice_limit_};
    SUNDA_RETURN_IF_ERROR(RunPinned(*variant.kernel, job));

    Feedback feedback;
    if (!job.records.empty()) {
      feedback = ResumeAll(job);
    } else if (state_.dimensions == 0) {
      TakeResult(job);
    } else if (is_on_trial && items_ >= Variants::kLargeLaunch) {
      variant.is_on_trial = false;
    }
    variants.Report(variant, job.next - next_, feedback);
    next_ = job.next;
    slice_limit_ = job.slice_limit;
    return absl::OkStatus();
  }

  absl::Status RunPinned(Kernel& kernel, Job& job) {
    const std::span<PinnedArray> arrays = job.heap.arrays();
    if (arrays.empty()) return kernel.Run(job);
    SUNDA_RETURN_IF_ERROR(host_.Pin(arrays));
    absl::Status status = kernel.Run(job);
    host_.Unpin(arrays);
    return status;
  }

  void TakeResult(const Job& job) {
    outcome_.result = job.heap.Decode(state_.method.result.kind, job.result);
    if (IsHandle(outcome_.result)) outcome_.result = host_.Duplicate(outcome_.result);
  }

  // Even after a throw, since no item may be left half done.
  Feedback ResumeAll(const Job& job) {
    Feedback feedback;
    std::vector<Value> values;
    for (const ExitedItem& exited : ExitedItems(job, state_.dimensions)) {
      const ExitSite& site = job.kernel.exits[exited.site];
      const uint64_t unfinished = interpreter_.unfinished_initializations();
      if (site.frames.empty()) {
        Finish(interpreter_.Run(state_.method, ArgumentsOf(exited.item)));
      } else {
        DecodeFrames(job, exited, values);
        std::vector<const ExitFrame*> frames;
        for (const ExitFrame& frame : site.frames) frames.push_back(&frame);
        Finish(interpreter_.Resume(frames, values));
      }
      if (site.cause == ExitCause::kSpeculation) ++feedback.failed_speculations;
      feedback.initialized_a_class |= site.cause == ExitCause::kUninitialized &&
                                      interpreter_.unfinished_initializations() == unfinished;
    }
    return feedback;
  }

  void InterpretRest() {
    for (; has_work(); ++next_) Finish(interpreter_.Run(state_.method, ArgumentsOf(next_)));
  }

  std::span<const Value> ArgumentsOf(uint64_t item) {
    item_arguments_.assign(arguments_.begin(), arguments_.end());
    const Extent index = IndexOf(extent_, item);
    for (int d = 0; d < state_.dimensions; ++d) item_arguments_.push_back(Value::I32(index[d]));
    return item_arguments_;
  }

  // Items finish in index order, so the first exception is the lowest item's.
  void Finish(Completion completion) {
    ++outcome_.host_items;
    if (completion.threw()) {
      if (outcome_.threw()) {
        host_.Release(completion.exception);
      } else {
        outcome_.exception = completion.exception;
      }
    } else if (state_.dimensions == 0) {
      outcome_.result = completion.value;
    } else if (IsHandle(completion.value)) {
      host_.Release(completion.value);
    }
  }

  bool IsHandle(Value result) const {
    return state_.method.result.kind == Kind::kRef && result.bits != 0;
  }

  State& state_;
  Host& host_;
  const std::span<const Value> arguments_;
  const Extent extent_;
  const uint64_t items_;

  uint64_t next_ = 0;  // The first item that has not started.
  const Variant* last_variant_ = nullptr;
  uint64_t slice_limit_ = 0;
  Outcome outcome_;
  Interpreter interpreter_;
  std::vector<Value> item_arguments_;
};

absl::StatusOr<std::unique_ptr<ExternalMethod>> ExternalMethod::Install(
    Program& program, const Method& method, std::shared_ptr<Device> device,
    InstallOptions options) {
  if (device == nullptr) return absl::InvalidArgumentError("there is no device to install on");
  SUNDA_RETURN_IF_ERROR(CheckDimensions(method, options.dimensions));
  if (const auto body = program.Body(method); !body.ok()) {
    return absl::UnimplementedError(
        absl::StrCat("cannot offload ", method.name, ", which ", body.status().message()));
  }
  std::unique_ptr<State> state(new State{program, method, std::move(device), options.dimensions});
  if (const std::optional<Target> target = state->device->target()) {
    state->variants.emplace(program, method, *state->device, *target, options.dimensions,
                            options.verify);
  }
  return std::unique_ptr<ExternalMethod>(new ExternalMethod(std::move(state)));
}

ExternalMethod::ExternalMethod(std::unique_ptr<State> state) : state_(std::move(state)) {}
ExternalMethod::~ExternalMethod() = default;

absl::StatusOr<Outcome> ExternalMethod::Launch(Host& host, std::span<const Value> arguments,
                                               Extent extent, const LaunchOptions& options) {
  SUNDA_RETURN_IF_ERROR(CheckArguments(state_->method, state_->dimensions, arguments, host));
  SUNDA_ASSIGN_OR_RETURN(const uint64_t items,
                         CountItems(state_->method, state_->dimensions, extent));
  return Invocation(*state_, host, arguments, extent, items).Run(options.first_item);
}

const Method& ExternalMethod::method() const { return state_->method; }
int ExternalMethod::dimensions() const { return state_->dimensions; }
Device& ExternalMethod::device() const { return *state_->device; }

int ExternalMethod::compilation_count() const {
  return state_->variants ? state_->variants->compilation_count() : 0;
}

std::shared_ptr<const CompilationResult> ExternalMethod::latest_compilation() const {
  return state_->variants ? state_->variants->latest_compilation() : nullptr;
}

}  // namespace sunda
