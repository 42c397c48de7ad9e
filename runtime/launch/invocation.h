// One call or launch of an installed method. It goes in rounds, each of which reads the heap anew,
// because the items that the last one resumed may have changed it.
//
// A round ends soon after an item has deoptimized. That item may throw, or may make the method
// adapt: compile again, or give its items more memory. After each round without an adaptation, the
// thresholds at which the next one stops are several times as high. So the number of rounds grows
// only with the logarithm of the number of items.
//
// A round that fails before it has changed anything of the host's is forgotten. If it was the first
// the call is refused, and otherwise the interpreter runs its items and the rest.

#ifndef SUNDA_RUNTIME_LAUNCH_INVOCATION_H_
#define SUNDA_RUNTIME_LAUNCH_INVOCATION_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/profile.h"
#include "runtime/code_cache/variants.h"
#include "runtime/external_method.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/launch/job.h"
#include "runtime/launch/memory_sizes.h"
#include "runtime/support/object_pool.h"

namespace sunda {

// What a round works in. It is reused, so that a warm launch does not allocate.
struct Workspace {
  Variants::Selector selector;
  std::vector<ScopedView::Load> loads;
  LaunchHeap heap;
  ExitLog exits;
};

// What the launches of a method share.
struct InstalledMethod {
  static constexpr size_t kPooledWorkspaces = 32;

  InstalledMethod(Program& program, const Method& method, std::shared_ptr<Device> device,
                  const InstallOptions& options);

  Program& program;
  const Method& method;
  const std::shared_ptr<Device> device;  // Before all that holds its kernels.
  const int dimensions;
  const bool matches_host_math;
  Profile own_profile;
  Profile& profile;
  std::atomic<uint32_t> warm_up_items;  // That are still to come.
  MemorySizes sizes;
  std::optional<Variants> variants;  // Unless the device is the interpreter.
  ObjectPool<Workspace> workspaces{kPooledWorkspaces};
};

class Invocation {
 public:
  // The arguments, the extent and the options fit the method. The outcome is zeros.
  Invocation(InstalledMethod& installed, Host& host, std::span<const Value> arguments,
             Extent extent, uint64_t end, const LaunchOptions& options, Outcome& outcome)
      : installed_(installed),
        host_(host),
        arguments_(arguments),
        extent_(extent),
        end_(end),
        options_(options),
        outcome_(outcome),
        next_(options.first_item),
        last_adaptation_(next_) {}

  absl::Status Run();
  absl::Status Prepare();

 private:
  bool has_work() const { return next_ < end_ && !outcome_.threw() && !is_cut_short_; }
  bool has_begun() const { return next_ != options_.first_item; }
  Variants::Request RequestFor(ScopedView& view);

  absl::Status WarmUp(Variants& variants);
  absl::Status RunRound(Variants& variants);
  absl::Status RunVariant(Variants& variants, Variant& variant, Workspace& workspace);
  absl::Status Refuse(absl::Status refusal);
  void StopAt(Obstacle obstacle);
  absl::Status CannotOffload(const absl::Status& lack) const;
  bool WritesCallersArrays(Job& job);
  absl::Status Reassess(absl::Status failure, Job& job);
  absl::Status RunJob(Kernel& kernel, Job& job);
  StopThreshold ThresholdOfRound() const;
  uint64_t FirstSlice(const Variant& variant, const LaunchHeap& heap);
  absl::Status WriteBackAndResume(Variant& variant, Job& job, Feedback& feedback);
  void Resume(Job& job, SavedItems& saved, Feedback& feedback);
  Completion ResumeItem(Job& job, const SavedItems& saved, const ExitedItem& exited);
  void Adapt(Variants& variants, Variant& variant, const Job& job, const Feedback& feedback);

  // In hand_back.cc.
  bool CanRepeat(const LaunchHeap& heap) const;
  bool ExceedsResumption(const Variant& variant, const LaunchHeap& heap) const;
  void HandBack(Variant& variant, const Job& job, SavedItems& saved, Feedback& feedback);
  bool RehearseWarmUp(uint32_t items);

  void Count(ExitCause cause, Feedback& feedback);
  Interpreter& interpreter();
  std::span<const Value> ArgumentsOf(uint64_t item);
  void InterpretUpTo(uint64_t end);
  Completion Interpret(uint64_t item);
  void Finish(uint64_t item, Completion completion);
  std::chrono::nanoseconds* CopyTime() {
    return options_.measure ? &outcome_.costs.copy_time : nullptr;
  }

  InstalledMethod& installed_;
  Host& host_;
  const std::span<const Value> arguments_;
  const Extent extent_;
  const uint64_t end_;
  const LaunchOptions& options_;
  Outcome& outcome_;

  uint64_t next_;  // The first item that has not started.
  bool is_cut_short_ = false;
  int last_variant_ = 0;  // Its number; 0 after an adaptation.
  uint64_t slice_limit_ = 0;
  uint64_t last_adaptation_;  // The item after the last round that led to one.
  uint64_t exits_since_adaptation_ = 0;

  std::unique_ptr<Interpreter> interpreter_;
  std::vector<Value> values_;   // Of the item that is being interpreted,
  std::vector<Value> handles_;  // and those among them that are to be released.
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_LAUNCH_INVOCATION_H_
