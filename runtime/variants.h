// The code cache of one installed method, and the policy for what to compile next.
//
// A launch takes the first variant whose prologue accepts it. Failing that, one is compiled with
// the launch as its sample. A launch of real size also makes its integer arguments constants,
// except those that have been seen to change. The last variant assumes nothing, so the cache is
// bounded.
//
// Finding a variant takes no lock. One that is dropped therefore stays allocated, since another
// thread may be running it.

#ifndef SUNDA_RUNTIME_VARIANTS_H_
#define SUNDA_RUNTIME_VARIANTS_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/compiler.h"
#include "runtime/device.h"

namespace sunda {

struct Variant {
  CompilationResult compiled;
  std::unique_ptr<Kernel> kernel;
  bool is_for_small_launches = false;  // A large one would have got constants.
  bool speculates = false;
  // It has an exit at an uninitialized class, and no launch has shown yet that items pass it by.
  std::atomic<bool> is_on_trial = false;
  std::atomic<uint64_t> items = 0;  // Of large launches, if it speculates.
  std::atomic<uint64_t> failed_speculations = 0;
};

// What the items that left a variant have shown about it.
struct Feedback {
  uint64_t failed_speculations = 0;
  bool initialized_a_class = false;
};

// Several threads may use it at once.
class Variants {
 public:
  static constexpr size_t kMaxSpecialized = 8;
  static constexpr uint64_t kLargeLaunch = 1024;  // Items.

  Variants(Program& program, const Method& method, Device& device, Target target, int dimensions,
           bool verify)
      : program_(program),
        method_(method),
        device_(device),
        target_(target),
        dimensions_(dimensions),
        verify_(verify) {}

  // A variant that accepts the launch. `workspace` then has its prologue's values.
  absl::StatusOr<Variant*> Select(const Launch& launch, uint64_t items,
                                  Prologue::Workspace& workspace);

  // Learns from `items` items that the variant has started, and may drop it.
  void Report(Variant& variant, uint64_t items, const Feedback& feedback);

  int compilation_count() const;
  std::shared_ptr<const CompilationResult> latest_compilation() const;

 private:
  struct Plan {
    size_t slot;
    bool speculate;
    bool is_for_small_launches = false;
    std::vector<uint32_t> constant_arguments;
  };

  // What is known of an integer argument of large launches.
  struct Argument {
    std::optional<Value> first_value;
    bool has_changed = false;
  };

  Variant* Find(const Launch& launch, bool is_large, Prologue::Workspace& workspace) const;
  Plan PlanFor(const Launch& launch, bool is_large);
  absl::StatusOr<std::unique_ptr<Variant>> Build(const Launch& launch, const Plan& plan) const;
  template <typename Predicate>
  void DropIf(Predicate predicate);

  Program& program_;
  const Method& method_;
  Device& device_;
  const Target target_;
  const int dimensions_;
  const bool verify_;

  std::array<std::atomic<Variant*>, kMaxSpecialized + 1> slots_ = {};
  std::atomic<uint64_t> generation_ = 0;  // Counts the changes to `slots_`.

  mutable std::mutex mutex_;  // For changing the above, and for the rest.
  std::vector<std::unique_ptr<Variant>> compiled_;
  std::vector<Argument> arguments_;
  bool speculate_ = true;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_VARIANTS_H_
