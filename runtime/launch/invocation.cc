#include "runtime/launch/invocation.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "base/status.h"
#include "runtime/interpreter/host_math.h"
#include "runtime/launch/pinned_run.h"
#include "runtime/support/stopwatch.h"

namespace sunda {
namespace {

// A round may run this many times the items, and have this many times the exits, of all the rounds
// since the last adaptation.
constexpr uint64_t kThresholdGrowth = 4;
// Past this share of exits, an embedder that runs the items itself is faster.
constexpr uint64_t kItemsPerTolerableExit = 64;
constexpr uint64_t kManyExits = 64;
// An arena is never trusted to be large enough: how much items take is measured as they run.
constexpr uint64_t kFirstSliceWithArena = 256;
// Items that are handed back change nothing before the launch ends, so they need not end a round.
constexpr uint64_t kMaxHandedBack = 256;

}  // namespace

void Invocation::Count(ExitCause cause, Feedback& feedback) {
  ++outcome_.exits[static_cast<size_t>(cause)];
  ++feedback.exits;
  switch (cause) {
    case ExitCause::kSpeculation: ++feedback.failed_speculations; break;
    case ExitCause::kUnprofiled: feedback.met_unprofiled_class = true; [[fallthrough]];
    case ExitCause::kCheck:
    case ExitCause::kUnsupported:
    case ExitCause::kNeverExecuted: ++feedback.surprises; break;
    case ExitCause::kOutOfScratch: feedback.ran_out_of_scratch = true; break;
    case ExitCause::kOutOfArena: feedback.ran_out_of_arena = true; break;
    case ExitCause::kUninitialized:
    case ExitCause::kForced: break;
  }
}

InstalledMethod::InstalledMethod(Program& program, const Method& method,
                                 std::shared_ptr<Device> device, const InstallOptions& options)
    : program(program),
      method(method),
      device(std::move(device)),
      dimensions(options.dimensions),
      matches_host_math(options.policy.matches_host_math),
      profile(options.profile != nullptr ? *options.profile : own_profile),
      warm_up_items(options.warm_up_items) {
  if (!this->device->target()) return;
  CompileOptions shared = {.dimensions = dimensions,
                           .policy = options.policy,
                           .suite = options.suite,
                           .verify = options.verify,
                           .observer = options.observer};
  shared.policy.profile = &profile;
  variants.emplace(program, method, *this->device, std::move(shared), options.arguments_vary);
}

absl::Status Invocation::Run() {
  std::optional<Variants>& variants = installed_.variants;
  if (!variants) {
    InterpretUpTo(end_);
  } else if (installed_.warm_up_items.load(std::memory_order_relaxed) != 0) {
    SUNDA_RETURN_IF_ERROR(WarmUp(*variants));
  }
  while (variants && has_work()) SUNDA_RETURN_IF_ERROR(RunRound(*variants));
  outcome_.started_items = next_ - options_.first_item;
  outcome_.costs.copy_time -= outcome_.costs.kernel_time;
  return absl::OkStatus();
}

Variants::Request Invocation::RequestFor(ScopedView& view) {
  return {.arguments = arguments_,
          .extent = extent_,
          .items = end_ - options_.first_item,
          .view = view,
          .compile_time = outcome_.costs.compile_time,
          .may_compile = options_.sharing.may_compile};
}

absl::Status Invocation::WarmUp(Variants& variants) {
  std::atomic<uint32_t>& left = installed_.warm_up_items;
  uint32_t wanted = left.load();
  if (wanted < end_ - next_) {
    // A refusal must come before any effect.
    std::vector<ScopedView::Load> loads;
    ScopedView view(host_, loads);
    SUNDA_RETURN_IF_ERROR(variants.CheckAccepted(RequestFor(view)));
  }
  uint32_t taken = 0;
  do {
    taken = static_cast<uint32_t>(std::min<uint64_t>(wanted, end_ - next_));
  } while (!left.compare_exchange_weak(wanted, wanted - taken));
  interpreter().FillProfile(installed_.profile, Interpreter::Runs::kTypical);
  InterpretUpTo(next_ + taken);
  interpreter().FillProfile(installed_.profile, Interpreter::Runs::kUntypical);
  return absl::OkStatus();
}

absl::Status Invocation::RunRound(Variants& variants) {
  const ObjectPool<Workspace>::Lease workspace(installed_.workspaces);
  ScopedView view(host_, workspace->loads);
  const absl::StatusOr<Variant*> variant = variants.Select(RequestFor(view), workspace->selector);
  if (!variant.ok()) return Refuse(variant.status());
  if (*variant == nullptr) {
    StopAt(Obstacle::kNoCode);
    return absl::OkStatus();
  }
  absl::Status status = RunVariant(variants, **variant, *workspace);
  workspace->heap.Clear();
  if (status.ok()) return status;
  workspace->exits.Take();
  if (!absl::IsDataLoss(status)) return Refuse(std::move(status));
  return absl::DataLossError(absl::StrCat(installed_.method.name, ": ", status.message(),
                                          "\n  the work items from number ", next_,
                                          " on may have had some of their effects"));
}

// For a round that has had no effect.
absl::Status Invocation::Refuse(absl::Status refusal) {
  if (!has_begun()) return refusal;
  outcome_.interruption = std::move(refusal);
  is_cut_short_ = options_.may_stop_early;
  InterpretUpTo(end_);
  return absl::OkStatus();
}

void Invocation::StopAt(Obstacle obstacle) {
  outcome_.obstacle = obstacle;
  is_cut_short_ = true;
}

absl::Status Invocation::CannotOffload(const absl::Status& lack) const {
  return absl::ResourceExhaustedError(
      absl::StrCat("cannot offload ", installed_.method.name, ": ", lack.message()));
}

absl::Status Invocation::RunVariant(Variants& variants, Variant& variant, Workspace& workspace) {
  const KernelInterface& kernel = variant.compiled.kernel;
  const std::span<const Value> steps = workspace.selector.workspace.values;
  LaunchHeap& heap = workspace.heap;
  absl::Status status;
  {
    const Stopwatch stopwatch(CopyTime());
    status = heap.Gather(
        variant.compiled, variant.classes.get(), installed_.method, steps,
        MemorySizes::ArenaBytes(installed_.sizes.ArenaBytesPerItem(kernel.heap), end_ - next_),
        host_, options_.sharing.max_heap_bytes);
  }
  if (!status.ok()) return CannotOffload(status);
  if (!heap.suits_kernel()) {
    variants.StopSeparatingRegions();
    return absl::OkStatus();
  }
  if (ExceedsResumption(variant, heap)) {
    StopAt(Obstacle::kResumption);
    return absl::OkStatus();
  }

  Job job = {.kernel = kernel,
             .steps = steps,
             .heap = heap,
             .exits = workspace.exits,
             .dimensions = installed_.dimensions,
             .extent = extent_,
             .next = next_,
             .end = end_,
             .slice_limit = FirstSlice(variant, heap),
             .threshold = ThresholdOfRound(),
             .scratch_bytes = kernel.heap.uses_scratch ? installed_.sizes.scratch_bytes() : 0,
             .max_threads = options_.max_threads,
             .kernel_time = options_.measure ? &outcome_.costs.kernel_time : nullptr};
  SUNDA_RETURN_IF_ERROR(RunJob(*variant.kernel, job));
  outcome_.lanes = std::max({outcome_.lanes, kernel.lanes, kernel.branching_lanes});
  outcome_.costs.bytes_to_device += job.array_bytes_to_device;
  outcome_.costs.bytes_from_device += job.array_bytes_from_device;

  Feedback feedback;
  if (heap.records() != nullptr || job.exits.count() != 0) {
    SUNDA_RETURN_IF_ERROR(WriteBackAndResume(variant, job, feedback));
  } else if (const Kind kind = installed_.method.result.kind;
             installed_.dimensions == 0 && kind != Kind::kVoid && kind != Kind::kRef) {
    outcome_.result = Value::Stored(kind, job.result);
  }
  next_ = job.next;
  slice_limit_ = job.slice_limit;
  Adapt(variants, variant, job, feedback);
  is_cut_short_ |= !outcome_.handed_back.empty() || job.deadline.has_value();
  return absl::OkStatus();
}

absl::Status Invocation::RunJob(Kernel& kernel, Job& job) {
  const std::chrono::nanoseconds max_time = options_.sharing.max_time;
  if (max_time.count() != 0) job.deadline = std::chrono::steady_clock::now() + max_time;
  if (job.heap.defers_updates()) job.at_pause = [&heap = job.heap] { return heap.Publish(); };
  const Stopwatch stopwatch(CopyTime());
  const absl::Status status = RunPinned(kernel, job, host_, options_.max_pin_time);
  return status.ok() ? status : Reassess(status, job);
}

StopThreshold Invocation::ThresholdOfRound() const {
  if (options_.sharing.hands_back) return {end_, kMaxHandedBack};
  const uint64_t items = std::min(next_ - last_adaptation_, (end_ - next_) / kThresholdGrowth + 1);
  return {next_ + kThresholdGrowth * items, kThresholdGrowth * exits_since_adaptation_};
}

// Small, where every item might deoptimize until the method has adapted to the first.
uint64_t Invocation::FirstSlice(const Variant& variant, const LaunchHeap& heap) {
  if (variant.exit_causes == 0) return end_;
  if (std::exchange(last_variant_, variant.number) != variant.number) {
    const uint64_t proven = variant.proven_items.load(std::memory_order_relaxed);
    slice_limit_ = end_;
    if (proven < Variants::kLargeLaunch) {
      if (options_.may_stop_early || variant.HasExit(ExitCause::kNeverExecuted)) {
        slice_limit_ = std::max(proven, kManyExits);
      }
      if (variant.HasExit(ExitCause::kUninitialized) || variant.HasExit(ExitCause::kOutOfScratch)) {
        slice_limit_ = proven + 1;
      }
    }
  }
  if (heap.met_new_class() && variant.HasExit(ExitCause::kUnprofiled)) slice_limit_ = 1;
  if (heap.arena_bytes() == 0) return slice_limit_;
  const uint64_t fit =
      heap.arena_bytes() / installed_.sizes.ArenaBytesPerItem(variant.compiled.kernel.heap);
  const uint64_t trusted = variant.proven_items.load(std::memory_order_relaxed) + 1;
  return std::min({slice_limit_, kFirstSliceWithArena, trusted, std::max<uint64_t>(fit, 1)});
}

bool Invocation::WritesCallersArrays(Job& job) {
  return std::ranges::any_of(job.heap.arrays(), [&](const PinnedArray& pinned) {
    const auto is_it = [&](Value array) { return host_.SameObject(array, pinned.array); };
    return pinned.writes && std::ranges::none_of(options_.work_arrays, is_it);
  });
}

// A kernel that has run can be forgotten, if all that it wrote was the launch heap.
absl::Status Invocation::Reassess(absl::Status failure, Job& job) {
  if (job.heap.has_published()) return absl::DataLossError(failure.message());
  if (!absl::IsDataLoss(failure) || WritesCallersArrays(job)) return failure;
  return absl::InternalError(failure.message());
}

absl::Status Invocation::WriteBackAndResume(Variant& variant, Job& job, Feedback& feedback) {
  SavedItems saved = job.exits.Take();
  const Kind kind = installed_.method.result.kind;
  const bool has_result = installed_.dimensions == 0 && saved.items.empty() && kind != Kind::kVoid;
  std::ranges::sort(saved.items, {}, &ExitedItem::item);
  if (options_.sharing.hands_back && !saved.items.empty()) HandBack(variant, job, saved, feedback);
  if (has_result && kind == Kind::kRef) saved.references = {static_cast<uint32_t>(job.result)};
  {
    const Stopwatch stopwatch(CopyTime());
    const absl::StatusOr<uint64_t> bytes =
        job.heap.WriteBack(std::move(saved.objects), saved.references, job.steps, host_);
    if (!bytes.ok()) {
      if (absl::IsDataLoss(bytes.status())) return bytes.status();
      // The kernel has run, so its effects are lost unless it can be forgotten.
      const absl::Status loss = Reassess(absl::DataLossError(bytes.status().message()), job);
      return absl::IsDataLoss(loss) ? loss : CannotOffload(bytes.status());
    }
    outcome_.costs.bytes_from_device += *bytes;
  }
  if (const GatheredHeap* records = job.heap.records()) {
    outcome_.costs.bytes_to_device += records->arena_begin;
  }
  if (has_result) {
    outcome_.result = kind == Kind::kRef ? job.heap.NewHandle(saved.references[0])
                                         : Value::Stored(kind, job.result);
  }
  Resume(job, saved, feedback);
  return absl::OkStatus();
}

// In index order, and even after a throw, since no item may be left half done.
void Invocation::Resume(Job& job, SavedItems& saved, Feedback& feedback) {
  for (const ExitedItem& exited : saved.items) {
    SUNDA_CHECK(job.first <= exited.item && exited.item < job.next);
    const uint64_t unfinished = interpreter().unfinished_initializations();
    Finish(exited.item,
           exited.frame_count == 0 ? Interpret(exited.item) : ResumeItem(job, saved, exited));
    Count(exited.cause, feedback);
    feedback.initialized_a_class |= exited.cause == ExitCause::kUninitialized &&
                                    interpreter().unfinished_initializations() == unfinished;
  }
}

Completion Invocation::ResumeItem(Job& job, const SavedItems& saved, const ExitedItem& exited) {
  const auto frames = std::span(saved.frames).subspan(exited.first_frame, exited.frame_count);
  size_t next_value = exited.first_value;
  size_t next_reference = exited.first_reference;
  values_.clear();
  for (const ExitFrame* frame : frames) {
    for (const FrameValue& value : frame->values) {
      if (!SavedItems::IsReference(value)) {
        values_.push_back(saved.values[next_value++]);
        continue;
      }
      values_.push_back(job.heap.NewHandle(saved.references[next_reference++]));
      if (values_.back().bits != 0) handles_.push_back(values_.back());
    }
  }
  const Completion completion = interpreter().Resume(frames, values_);
  for (const Value handle : handles_) host_.Release(handle);
  handles_.clear();
  return completion;
}

void Invocation::Adapt(Variants& variants, Variant& variant, const Job& job,
                       const Feedback& feedback) {
  const uint64_t items = job.next - job.first;
  bool has_adapted = variants.Report(variant, items, feedback);
  if (feedback.ran_out_of_scratch &&
      installed_.sizes.GrowScratch(job.scratch_bytes, feedback.exits)) {
    has_adapted = true;
    variant.proven_items = 0;
  }
  if (job.scratch_bytes != 0 && !feedback.ran_out_of_scratch &&
      installed_.sizes.TryLessScratch(items)) {
    variant.proven_items = 0;
    last_variant_ = 0;
  }
  if (job.heap.arena_bytes() != 0) {
    installed_.sizes.LearnArena(job.heap.arena_used(), items, feedback.ran_out_of_arena);
    has_adapted |= feedback.ran_out_of_arena && !job.heap.arena_is_capped() &&
                   job.heap.arena_bytes() < MemorySizes::kMaxArenaBytes;
  }
  exits_since_adaptation_ += feedback.exits;
  if (has_adapted) {
    last_variant_ = 0;
    last_adaptation_ = next_;
    exits_since_adaptation_ = 0;
  }
  is_cut_short_ = options_.may_stop_early && exits_since_adaptation_ >= kManyExits &&
                  exits_since_adaptation_ > (next_ - last_adaptation_) / kItemsPerTolerableExit;
}

Interpreter& Invocation::interpreter() {
  if (interpreter_ == nullptr) {
    interpreter_ = std::make_unique<Interpreter>(
        installed_.program, host_,
        installed_.matches_host_math ? HostMath(installed_.program, host_) : nullptr);
    // With no compiler to read it, only a profile of the client's own is worth filling.
    if (installed_.variants) {
      interpreter_->FillProfile(installed_.profile, Interpreter::Runs::kUntypical);
    } else if (&installed_.profile != &installed_.own_profile) {
      interpreter_->FillProfile(installed_.profile, Interpreter::Runs::kTypical);
    }
  }
  return *interpreter_;
}

void Invocation::InterpretUpTo(uint64_t end) {
  for (; next_ < end && has_work(); ++next_) Finish(next_, Interpret(next_));
}

std::span<const Value> Invocation::ArgumentsOf(uint64_t item) {
  values_.assign(arguments_.begin(), arguments_.end());
  const Extent index = IndexOf(extent_, item);
  for (int d = 0; d < installed_.dimensions; ++d) values_.push_back(Value::I32(index[d]));
  return values_;
}

Completion Invocation::Interpret(uint64_t item) {
  return interpreter().Run(installed_.method, ArgumentsOf(item));
}

// Items finish in index order, so the first exception is the lowest item's.
void Invocation::Finish(uint64_t item, Completion completion) {
  ++outcome_.host_items;
  if (completion.threw()) {
    if (outcome_.threw()) {
      host_.Release(completion.exception);
    } else {
      outcome_.exception = completion.exception;
      outcome_.failed_item = item;
    }
  } else if (installed_.dimensions == 0) {
    outcome_.result = completion.value;
  } else if (installed_.method.result.kind == Kind::kRef && completion.value.bits != 0) {
    host_.Release(completion.value);
  }
}

}  // namespace sunda
