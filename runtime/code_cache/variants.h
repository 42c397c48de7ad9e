// The code cache of one installed method, and the policy for what to compile next.
//
// A launch takes the first variant whose prologue accepts it. Failing that, one is compiled with
// the launch as its sample. A launch of real size also makes constants of its integer arguments and
// of the integer fields that the prologue reads, except those that have been seen to change. The
// last variant assumes nothing, so the cache is bounded. A variant is dropped when the items that
// deoptimized in it show that a new one would do better.
//
// Finding a variant takes no lock and writes nothing that threads share: each launch has a Selector
// with its own copy of the list. A dropped variant is freed when the last copy has been refreshed.

#ifndef SUNDA_RUNTIME_CODE_CACHE_VARIANTS_H_
#define SUNDA_RUNTIME_CODE_CACHE_VARIANTS_H_

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/compiler.h"
#include "graph/profile.h"
#include "runtime/code_cache/refusal.h"
#include "runtime/code_cache/scoped_view.h"
#include "runtime/device.h"
#include "runtime/heap/class_table.h"
#include "runtime/sharing.h"

namespace sunda {

struct Variant {
  bool HasExit(ExitCause cause) const { return (exit_causes >> static_cast<int>(cause) & 1) != 0; }

  CompilationResult compiled;
  std::unique_ptr<Kernel> kernel;
  std::unique_ptr<ClassTable> classes;           // If it needs records.
  int number = 0;                                // Counts the method's compilations, from 1.
  uint32_t exit_causes = 0;                      // A bit for each.
  Resumption resumption = Resumption::kNothing;  // The most that its exits can call for.
  uint64_t profile_version = 0;
  bool is_for_small_launches = false;  // A large one would have got constants.

  // How many items have run with hardly any exits, up to Variants::kLargeLaunch or a little more.
  std::atomic<uint64_t> proven_items = 0;
  std::atomic<uint64_t> items = 0;  // Of large launches, if any can deoptimize.
  std::atomic<uint64_t> failed_speculations = 0;
  std::atomic<uint64_t> surprises = 0;
  std::array<std::atomic<uint32_t>, kExitCauseCount> rehearsals = {};
};

// What the items that deoptimized in a variant have shown about it.
struct Feedback {
  uint64_t exits = 0;
  uint64_t failed_speculations = 0;
  uint64_t surprises = 0;  // Exits that a better profile might have avoided.
  bool met_unprofiled_class = false;
  bool initialized_a_class = false;
  bool ran_out_of_scratch = false;
  bool ran_out_of_arena = false;
};

// Several threads may use it at once.
class Variants {
 public:
  static constexpr size_t kMaxSpecialized = 8;
  static constexpr uint64_t kLargeLaunch = 1024;  // Items.
  using Slots = std::array<std::shared_ptr<Variant>, kMaxSpecialized + 1>;

  // For one launch at a time.
  struct Selector {
    uint64_t generation = 0;
    Slots slots;
    Prologue::Workspace workspace;
  };

  struct Request {
    std::span<const Value> arguments;
    Extent extent;
    uint64_t items;
    ScopedView& view;
    std::chrono::nanoseconds& compile_time;  // Is added to.
    bool may_compile = true;
  };

  // `options` has what all compilations share, a profile included.
  Variants(Program& program, const Method& method, Device& device, CompileOptions options,
           bool arguments_vary)
      : program_(program),
        method_(method),
        device_(device),
        options_(std::move(options)),
        arguments_vary_(arguments_vary) {}

  // A variant that accepts the launch. The selector keeps it alive, and has its prologue's values.
  // Null if there is none, and the request may not compile.
  absl::StatusOr<Variant*> Select(const Request& request, Selector& selector);
  // Whether the launch would be refused. It loads and keeps no code.
  absl::Status CheckAccepted(const Request& request);
  // The same for when the classes have been initialized, if no item can end before that.
  absl::Status CheckPastInitializers(const Request& request);

  // Learns from `items` items that the variant has started. Returns whether that has dropped it.
  bool Report(Variant& variant, uint64_t items, const Feedback& feedback);

  // Drops the variants that have HeapLayout::reads_apart_from_writes, and makes no more of them.
  void StopSeparatingRegions();
  void DropAll();

  int compilation_count() const;
  std::shared_ptr<const CompilationResult> latest_compilation() const;

 private:
  struct Plan {
    size_t slot = 0;
    bool speculate = true;
    bool separate_regions = true;
    bool is_for_small_launches = false;
    std::vector<uint32_t> constant_arguments;
    bool may_have_constants = false;
    std::set<const Field*> changed_fields;
  };

  // What is known of an integer argument of large launches.
  struct Argument {
    std::optional<Value> first_value;
    bool has_changed = false;
  };

  void NoteChangedFields(const Request& request, Selector& selector);
  absl::Status AddVariant(const Request& request, uint64_t generation);
  Plan PlanFor(const Request& request);
  absl::StatusOr<CompilationResult> CompileUnlessRefused(const Request& request, Plan& plan);
  absl::StatusOr<std::shared_ptr<Variant>> Build(const Request& request, Plan& plan);
  bool LearnFromExits(Variant& variant, const Feedback& feedback);
  template <typename Predicate>
  void DropIf(Predicate predicate);
  uint64_t profile_version() const { return options_.policy.profile->version(); }

  Program& program_;
  const Method& method_;
  Device& device_;
  const CompileOptions options_;
  const bool arguments_vary_;

  std::atomic<uint64_t> generation_ = 0;  // Counts the changes to `slots_`.

  mutable std::mutex mutex_;  // For changing the above, and for the rest.
  Slots slots_;
  std::shared_ptr<Variant> latest_;
  std::vector<std::shared_ptr<const Refusal>> refusals_;  // The newest last.
  std::vector<Argument> arguments_;
  std::set<const Field*> changed_fields_;  // Integers that a variant once took for constants.
  bool speculate_ = true;
  bool separate_regions_ = true;
  int recompilations_ = 0;  // How many variants have been dropped for their exits.
  int resamples_ = 0;
  uint64_t work_ = 0;             // Of all its compilations.
  uint64_t avoidable_exits_ = 0;  // Those that have called for a new variant.
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CODE_CACHE_VARIANTS_H_
