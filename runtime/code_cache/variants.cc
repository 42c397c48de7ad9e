#include "runtime/code_cache/variants.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "base/status.h"
#include "runtime/code_cache/resumption.h"
#include "runtime/heap/launch_heap.h"
#include "runtime/support/stopwatch.h"

namespace sunda {
namespace {

// Constants may use up only so many slots: the rest are for facts that matter more, like aliasing.
constexpr size_t kSlotsWithConstants = Variants::kMaxSpecialized / 2;
// An item costs about a thousand times as much in the interpreter as on a device.
constexpr uint64_t kItemsPerFrequentExit = 1024;
constexpr uint64_t kMinFrequentExits = 16;
constexpr uint64_t kItemsPerRareExit = 64;

// These end every cycle of deoptimizing and compiling again.
constexpr int kMaxRecompilations = 256;
constexpr int kMaxResamples = 8;
constexpr int kMaxCompilationsPerRound = 64;
// Within those a large kernel could still take minutes. So past this much CompilationResult::work,
// which takes a few seconds, each further node waits for an exit, which costs about as much.
constexpr uint64_t kFreeWork = 500'000;

constexpr size_t kMaxRefusals = 8;

constexpr std::memory_order kRelaxed = std::memory_order_relaxed;

bool IsValid(const Variant& variant) {
  return std::ranges::all_of(variant.compiled.assumptions, &Assumption::holds);
}

Variant* Find(const Variants::Request& request, Variants::Selector& selector) {
  const Launch launch = {request.arguments, request.extent, &request.view};
  const Variants::Slots& slots = selector.slots;
  // A large launch deserves a variant of its own, as long as there is room for one.
  const bool is_choosy =
      request.items >= Variants::kLargeLaunch && slots[Variants::kMaxSpecialized - 1] == nullptr;
  bool has_room = false;
  for (const std::shared_ptr<Variant>& variant : slots) {
    if (has_room && &variant == &slots.back()) break;
    if (variant == nullptr || !IsValid(*variant)) {
      has_room = true;
      continue;
    }
    if (is_choosy && variant->is_for_small_launches) continue;
    const Prologue& prologue = variant->compiled.prologue;
    if (!prologue.Run(launch, selector.workspace)) continue;
    if (!is_choosy || !prologue.CouldAssumeMore(launch, selector.workspace)) return variant.get();
  }
  return nullptr;
}

// Counts `more` exits of some sort.
bool AreFrequent(const Variant& variant, std::atomic<uint64_t>& exits, uint64_t more) {
  if (more == 0) return false;
  const uint64_t total = exits += more;
  return total >= kMinFrequentExits && total > variant.items / kItemsPerFrequentExit;
}

class InitializedProgram final : public ForwardingProgram {
 public:
  using ForwardingProgram::ForwardingProgram;

  bool IsInitialized(const Class& /*type*/) override { return true; }
};

}  // namespace

template <typename Predicate>
void Variants::DropIf(Predicate predicate) {
  for (std::shared_ptr<Variant>& slot : slots_) {
    if (slot == nullptr || !predicate(*slot)) continue;
    slot = nullptr;
    ++generation_;
  }
}

absl::StatusOr<Variant*> Variants::Select(const Request& request, Selector& selector) {
  for (int attempt = 0; attempt <= kMaxCompilationsPerRound; ++attempt) {
    if (selector.generation != generation_.load(std::memory_order_acquire)) {
      const std::lock_guard lock(mutex_);
      selector.slots = slots_;
      selector.generation = generation_;
    }
    if (Variant* variant = Find(request, selector)) return variant;
    if (!request.may_compile) return nullptr;
    NoteChangedFields(request, selector);
    SUNDA_RETURN_IF_ERROR(AddVariant(request, selector.generation));
  }
  return absl::ResourceExhaustedError(
      absl::StrCat("cannot offload ", method_.name, ", which keeps changing as it is compiled"));
}

void Variants::NoteChangedFields(const Request& request, Selector& selector) {
  for (const std::shared_ptr<Variant>& variant : selector.slots) {
    if (variant == nullptr) continue;
    const Prologue& prologue = variant->compiled.prologue;
    selector.workspace.values.clear();
    prologue.RunSteps({request.arguments, request.extent, &request.view}, selector.workspace);
    const std::lock_guard lock(mutex_);
    for (const auto [index, value] : prologue.assumed.expected_values) {
      const Prologue::Step& step = prologue.steps[index];
      if (InfoOf(step.op).payload == Payload::kField && selector.workspace.values[index] != value) {
        changed_fields_.insert(std::bit_cast<const Field*>(step.payload));
      }
    }
  }
}

// Does nothing if the list has changed since the caller looked.
absl::Status Variants::AddVariant(const Request& request, uint64_t generation) {
  std::unique_lock lock(mutex_);
  DropIf([](const Variant& variant) { return !IsValid(variant); });
  if (generation_ != generation) return absl::OkStatus();
  Plan plan = PlanFor(request);
  // Compiling can run the language's class loaders, which take locks and may call this method.
  lock.unlock();
  SUNDA_ASSIGN_OR_RETURN(std::shared_ptr<Variant> variant, Build(request, plan));
  lock.lock();
  work_ += variant->compiled.work;
  if (generation_ != generation) return absl::OkStatus();
  variant->number = latest_ == nullptr ? 1 : latest_->number + 1;
  latest_ = slots_[plan.slot] = std::move(variant);
  ++generation_;
  return absl::OkStatus();
}

Variants::Plan Variants::PlanFor(const Request& request) {
  const auto* const free_slot = std::ranges::find(slots_, nullptr);
  SUNDA_CHECK(free_slot != slots_.end());  // The last variant accepts every launch.
  Plan plan = {static_cast<size_t>(free_slot - slots_.begin()), speculate_, separate_regions_};
  if (options_.dimensions == 0 || plan.slot >= kSlotsWithConstants) return plan;

  plan.may_have_constants = true;
  plan.changed_fields = changed_fields_;
  if (!arguments_vary_) arguments_.resize(request.arguments.size());
  for (uint32_t index = 0; index < arguments_.size(); ++index) {
    Argument& argument = arguments_[index];
    if (!IsInteger(TypeOf(method_.parameters[index].kind)) || argument.has_changed) continue;
    if (request.items < kLargeLaunch) {
      plan.is_for_small_launches = true;
      break;
    }
    if (!argument.first_value) argument.first_value = request.arguments[index];
    argument.has_changed = argument.first_value != request.arguments[index];
    if (!argument.has_changed) plan.constant_arguments.push_back(index);
  }
  return plan;
}

absl::StatusOr<CompilationResult> Variants::CompileUnlessRefused(const Request& request,
                                                                 Plan& plan) {
  const uint64_t version = profile_version();
  std::unique_lock lock(mutex_);
  const std::vector<std::shared_ptr<const Refusal>> refusals = refusals_;
  lock.unlock();
  for (const std::shared_ptr<const Refusal>& refusal : refusals) {
    if (refusal->AppliesTo(program_, version, request.arguments, request.view)) {
      return refusal->status();
    }
  }

  const Launch sample = {request.arguments, request.extent, &request.view};
  CompileOptions options = options_;
  options.sample = &sample;
  options.constant_arguments = plan.constant_arguments;
  if (plan.may_have_constants) {
    options.is_constant_field = [&](const Field& field) {
      if (plan.changed_fields.contains(&field)) return false;
      plan.is_for_small_launches |= request.items < kLargeLaunch;
      return request.items >= kLargeLaunch;
    };
  }
  options.assume = plan.slot < kMaxSpecialized;
  options.speculate = plan.speculate;
  options.separate_regions = plan.separate_regions;
  WatchedProgram program(program_);
  const size_t first_load = request.view.loads().size();
  const Stopwatch stopwatch(&request.compile_time);
  absl::StatusOr<CompilationResult> compiled = device_.Compile(program, method_, options);
  if (absl::IsUnimplemented(compiled.status()) || absl::IsResourceExhausted(compiled.status())) {
    auto refusal = std::make_shared<const Refusal>(compiled.status(), program, version, method_,
                                                   request.arguments, request.view, first_load);
    lock.lock();
    if (refusals_.size() == kMaxRefusals) refusals_.erase(refusals_.begin());
    refusals_.push_back(std::move(refusal));
  }
  return compiled;
}

absl::Status Variants::CheckAccepted(const Request& request) {
  Plan plan;
  return CompileUnlessRefused(request, plan).status();
}

absl::Status Variants::CheckPastInitializers(const Request& request) {
  const Launch sample = {request.arguments, request.extent, &request.view};
  CompileOptions options = options_;
  options.sample = &sample;
  options.observer = nullptr;
  bool can_end = false;
  options.after_phase = [&](std::string_view phase, const StructuredGraph& graph) {
    if (phase != "expand") return;  // The last whose graph is still one item.
    can_end = false;
    for (BlockId block = 0; block < graph.block_count(); ++block) {
      can_end |= graph.terminator(block).op == Op::kReturn;
    }
  };
  const Stopwatch stopwatch(&request.compile_time);
  SUNDA_RETURN_IF_ERROR(device_.Compile(program_, method_, options).status());
  if (can_end) return absl::OkStatus();
  InitializedProgram initialized(program_);
  return device_.Compile(initialized, method_, options).status();
}

absl::StatusOr<std::shared_ptr<Variant>> Variants::Build(const Request& request, Plan& plan) {
  const uint64_t version = profile_version();
  SUNDA_ASSIGN_OR_RETURN(CompilationResult compiled, CompileUnlessRefused(request, plan));
  const Stopwatch stopwatch(&request.compile_time);
  auto variant = std::make_shared<Variant>();
  variant->compiled = std::move(compiled);
  SUNDA_ASSIGN_OR_RETURN(variant->kernel, device_.Load(variant->compiled));
  const KernelInterface& kernel = variant->compiled.kernel;
  if (NeedsRecords(kernel)) variant->classes = std::make_unique<ClassTable>(program_, kernel.heap);
  for (const ExitSite& site : kernel.exits) {
    variant->exit_causes |= 1U << static_cast<int>(site.cause);
  }
  variant->resumption = ResumptionFor(kernel.exits);
  variant->profile_version = version;
  variant->is_for_small_launches = plan.is_for_small_launches;
  return variant;
}

bool Variants::Report(Variant& variant, uint64_t items, const Feedback& feedback) {
  if (variant.exit_causes == 0) return false;
  // In the long run small launches are not counted, so that they write nothing that threads share.
  if (items >= kLargeLaunch) variant.items += items;
  if (variant.proven_items.load(kRelaxed) < kLargeLaunch &&
      feedback.exits <= items / kItemsPerRareExit) {
    variant.proven_items += std::min(items, kLargeLaunch);
  }
  return feedback.exits != 0 && LearnFromExits(variant, feedback);
}

bool Variants::LearnFromExits(Variant& variant, const Feedback& feedback) {
  if (AreFrequent(variant, variant.failed_speculations, feedback.failed_speculations)) {
    const std::lock_guard lock(mutex_);
    speculate_ = false;
    DropIf([](const Variant& other) { return other.HasExit(ExitCause::kSpeculation); });
    return true;
  }
  const bool is_often_surprised = AreFrequent(variant, variant.surprises, feedback.surprises);
  const bool is_outdated =
      feedback.initialized_a_class || (profile_version() != variant.profile_version &&
                                       (feedback.met_unprofiled_class || is_often_surprised));
  // The profile does not hear of a class that was met in a callee that the host ran, but the next
  // sample may have it.
  const bool wants_sample = !is_outdated && feedback.met_unprofiled_class && is_often_surprised;
  if (!is_outdated && !wants_sample) return false;

  const std::lock_guard lock(mutex_);
  const auto is_it = [&](const Variant& other) { return &other == &variant; };
  if (std::ranges::count(slots_, &variant, [](const auto& slot) { return slot.get(); }) == 0) {
    return true;
  }
  avoidable_exits_ += feedback.exits;
  if (work_ > kFreeWork + avoidable_exits_) return false;
  int& count = is_outdated ? recompilations_ : resamples_;
  if (count == (is_outdated ? kMaxRecompilations : kMaxResamples)) return false;
  ++count;
  DropIf(is_it);
  return true;
}

void Variants::StopSeparatingRegions() {
  const std::lock_guard lock(mutex_);
  separate_regions_ = false;
  DropIf(
      [](const Variant& variant) { return variant.compiled.kernel.heap.reads_apart_from_writes; });
}

void Variants::DropAll() {
  const std::lock_guard lock(mutex_);
  DropIf([](const Variant& /*variant*/) { return true; });
}

int Variants::compilation_count() const {
  const std::lock_guard lock(mutex_);
  return latest_ == nullptr ? 0 : latest_->number;
}

std::shared_ptr<const CompilationResult> Variants::latest_compilation() const {
  const std::lock_guard lock(mutex_);
  // A copy, since it may outlive the device and the variant's kernel may not.
  return latest_ == nullptr ? nullptr : std::make_shared<CompilationResult>(latest_->compiled);
}

}  // namespace sunda
