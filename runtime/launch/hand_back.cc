// The part of an Invocation that serves a host which runs items itself: see Sharing.
//
// The interpreter is how the profile learns why items deoptimize. So the first few that are handed
// back for each cause are also rehearsed in it, which has no effect.

#include <algorithm>
#include <vector>

#include "base/status.h"
#include "runtime/launch/invocation.h"

namespace sunda {
namespace {

// More than it takes for an exception to count as frequent.
constexpr uint32_t kRehearsalsPerCause = 48;
// About a millisecond, on a thread that the program is waiting for.
constexpr uint64_t kStepsOfRehearsal = 20'000;
constexpr uint64_t kStepsOfWarmUp = 200'000;

bool ChangesTheProfile(ExitCause cause) {
  return cause == ExitCause::kCheck || cause == ExitCause::kUnsupported ||
         cause == ExitCause::kUnprofiled || cause == ExitCause::kNeverExecuted;
}

bool Allocates(const Variant& variant) {
  const HeapLayout& heap = variant.compiled.kernel.heap;
  return heap.uses_scratch || heap.arena_bytes_per_item != 0;
}

}  // namespace

absl::Status Invocation::Prepare() {
  if (!installed_.variants) return absl::OkStatus();
  Variants& variants = *installed_.variants;
  const ObjectPool<Workspace>::Lease workspace(installed_.workspaces);
  ScopedView view(host_, workspace->loads);
  Variants::Request request = RequestFor(view);
  request.may_compile = true;
  SUNDA_ASSIGN_OR_RETURN(const Variant* variant, variants.Select(request, workspace->selector));
  // A profile removes the paths that are never taken, and it is those that let objects escape.
  const uint32_t warm_up_items = installed_.warm_up_items.exchange(0);
  if (warm_up_items != 0 && Allocates(*variant) && RehearseWarmUp(warm_up_items)) {
    variants.DropAll();
    SUNDA_ASSIGN_OR_RETURN(variant, variants.Select(request, workspace->selector));
  }
  // The host would run the initializer as part of an item, and a refusal must come before that.
  return variant->HasExit(ExitCause::kUninitialized) ? variants.CheckPastInitializers(request)
                                                     : absl::OkStatus();
}

// Returns whether some item got to its end.
bool Invocation::RehearseWarmUp(uint32_t items) {
  Interpreter interpreter(installed_.program, host_);
  interpreter.FillProfile(installed_.profile, Interpreter::Runs::kTypical);
  bool has_ended = false;
  for (uint64_t item = next_; item < std::min(next_ + items, end_); ++item) {
    has_ended |= interpreter.Rehearse(installed_.method, ArgumentsOf(item), kStepsOfWarmUp);
  }
  return has_ended;
}

bool Invocation::CanRepeat(const LaunchHeap& heap) const {
  return options_.sharing.may_repeat_stores && heap.items_can_repeat();
}

bool Invocation::ExceedsResumption(const Variant& variant, const LaunchHeap& heap) const {
  const Sharing& sharing = options_.sharing;
  if (sharing.hands_back) return variant.resumption < sharing.resumption && !CanRepeat(heap);
  if (sharing.resumption == Resumption::kNothing) return variant.exit_causes != 0;
  return sharing.resumption != Resumption::kAnything && variant.HasExit(ExitCause::kUnsupported);
}

void Invocation::HandBack(Variant& variant, const Job& job, SavedItems& saved, Feedback& feedback) {
  const bool can_repeat = CanRepeat(job.heap);
  std::erase_if(saved.items, [&](const ExitedItem& exited) {
    if (exited.frame_count != 0 && !can_repeat) return false;
    outcome_.handed_back.push_back(exited.item);
    Count(exited.cause, feedback);
    feedback.initialized_a_class |= exited.cause == ExitCause::kUninitialized;
    std::atomic<uint32_t>& rehearsals = variant.rehearsals[static_cast<size_t>(exited.cause)];
    if (ChangesTheProfile(exited.cause) && rehearsals < kRehearsalsPerCause) {
      ++rehearsals;
      interpreter().Rehearse(installed_.method, ArgumentsOf(exited.item), kStepsOfRehearsal);
    }
    return true;
  });
  if (saved.items.empty()) saved = {};  // No frame needs its objects made.
}

}  // namespace sunda
