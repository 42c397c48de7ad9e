#include "runtime/variants.h"

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "base/status.h"

namespace sunda {
namespace {

// Constants may use up only so many slots: the rest are for facts that matter more, like aliasing.
constexpr size_t kSlotsWithConstants = Variants::kMaxSpecialized / 2;
// An item costs about a thousand times as much in the interpreter as on a device.
constexpr uint64_t kItemsPerFailedSpeculation = 1024;
constexpr uint64_t kMinFailedSpeculations = 16;
// Bounds the memory of dropped variants, however many classes a kernel touches.
constexpr size_t kMaxCompilations = 256;

bool HasExit(const KernelInterface& kernel, ExitCause cause) {
  return std::ranges::find(kernel.exits, cause, &ExitSite::cause) != kernel.exits.end();
}

}  // namespace

absl::StatusOr<Variant*> Variants::Select(const Launch& launch, uint64_t items,
                                          Prologue::Workspace& workspace) {
  const bool is_large = items >= kLargeLaunch;
  while (true) {
    const uint64_t generation = generation_.load(std::memory_order_acquire);
    if (Variant* variant = Find(launch, is_large, workspace)) return variant;

    std::unique_lock lock(mutex_);
    if (generation_ != generation) continue;
    const Plan plan = PlanFor(launch, is_large);
    // Compiling can run the language's class loaders, which take locks and may call this method.
    lock.unlock();
    SUNDA_ASSIGN_OR_RETURN(std::unique_ptr<Variant> variant, Build(launch, plan));
    lock.lock();
    if (generation_ != generation) continue;
    slots_[plan.slot] = compiled_.emplace_back(std::move(variant)).get();
    ++generation_;
  }
}

Variant* Variants::Find(const Launch& launch, bool is_large, Prologue::Workspace& workspace) const {
  // A large launch deserves a variant of its own, as long as there is room for one.
  const bool is_choosy = is_large && slots_[kMaxSpecialized - 1].load() == nullptr;
  for (const std::atomic<Variant*>& slot : slots_) {
    Variant* variant = slot.load(std::memory_order_acquire);
    if (variant == nullptr || (is_choosy && variant->is_for_small_launches)) continue;
    const Prologue& prologue = variant->compiled.prologue;
    if (!prologue.Run(launch, workspace)) continue;
    if (!is_choosy || !prologue.CouldAssumeMore(launch, workspace)) return variant;
  }
  return nullptr;
}

Variants::Plan Variants::PlanFor(const Launch& launch, bool is_large) {
  const auto* const free_slot =
      std::ranges::find_if(slots_, [](const auto& slot) { return slot.load() == nullptr; });
  SUNDA_CHECK(free_slot != slots_.end());  // The last variant accepts every launch.
  Plan plan = {static_cast<size_t>(free_slot - slots_.begin()), speculate_};
  if (dimensions_ == 0 || plan.slot >= kSlotsWithConstants) return plan;

  arguments_.resize(launch.arguments.size());
  for (uint32_t index = 0; index < arguments_.size(); ++index) {
    Argument& argument = arguments_[index];
    if (!IsInteger(TypeOf(method_.parameters[index].kind)) || argument.has_changed) continue;
    if (!is_large) {
      plan.is_for_small_launches = true;
      break;
    }
    if (!argument.first_value) argument.first_value = launch.arguments[index];
    argument.has_changed = argument.first_value != launch.arguments[index];
    if (!argument.has_changed) plan.constant_arguments.push_back(index);
  }
  return plan;
}

absl::StatusOr<std::unique_ptr<Variant>> Variants::Build(const Launch& launch,
                                                         const Plan& plan) const {
  const bool assume = plan.slot < kMaxSpecialized;
  const CompileOptions options = {.dimensions = dimensions_,
                                  .sample = assume ? &launch : nullptr,
                                  .constant_arguments = plan.constant_arguments,
                                  .assume = assume,
                                  .speculate = plan.speculate,
                                  .verify = verify_};
  auto variant = std::make_unique<Variant>();
  SUNDA_ASSIGN_OR_RETURN(variant->compiled, Compile(program_, method_, target_, options));
  SUNDA_ASSIGN_OR_RETURN(variant->kernel, device_.Load(variant->compiled));
  variant->is_for_small_launches = plan.is_for_small_launches;
  variant->speculates = HasExit(variant->compiled.kernel, ExitCause::kSpeculation);
  variant->is_on_trial = HasExit(variant->compiled.kernel, ExitCause::kUninitialized);
  return variant;
}

template <typename Predicate>
void Variants::DropIf(Predicate predicate) {
  for (std::atomic<Variant*>& slot : slots_) {
    const Variant* variant = slot;
    if (variant == nullptr || !predicate(*variant)) continue;
    slot = nullptr;
    ++generation_;
  }
}

void Variants::Report(Variant& variant, uint64_t items, const Feedback& feedback) {
  // Small launches are not counted, so that they write nothing that threads share.
  if (variant.speculates && items >= kLargeLaunch) variant.items += items;
  if (feedback.failed_speculations > 0) {
    const uint64_t failed = variant.failed_speculations += feedback.failed_speculations;
    if (failed >= kMinFailedSpeculations && failed > variant.items / kItemsPerFailedSpeculation) {
      const std::lock_guard lock(mutex_);
      speculate_ = false;
      DropIf([](const Variant& other) { return other.speculates; });
    }
  }
  if (feedback.initialized_a_class) {
    const std::lock_guard lock(mutex_);
    if (compiled_.size() < kMaxCompilations) {
      DropIf([&](const Variant& other) { return &other == &variant; });
    }
  }
}

std::shared_ptr<const CompilationResult> Variants::latest_compilation() const {
  const std::lock_guard lock(mutex_);
  if (compiled_.empty()) return nullptr;
  return std::make_shared<CompilationResult>(compiled_.back()->compiled);
}

int Variants::compilation_count() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(compiled_.size());
}

}  // namespace sunda
