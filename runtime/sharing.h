// How a launch shares a call's items with a host that can run them in its own compiled code.

#ifndef SUNDA_RUNTIME_SHARING_H_
#define SUNDA_RUNTIME_SHARING_H_

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "graph/graph.h"

namespace sunda {

inline constexpr size_t kExitCauseCount = static_cast<size_t>(ExitCause::kForced) + 1;

// What the interpreter may have to do for an item that is not handed back. Each is less than
// the one before.
enum class Resumption : uint8_t {
  kAnything,
  kNoLoopAfterHostCall,  // For a caller that must not be slower than the host.
  kNoHostCalls,          // For a caller that must not block.
  kNothing,
};

struct Sharing {
  // An item that deoptimizes goes to Outcome::handed_back and not to the interpreter, if it can be
  // run again from its start. The launch then stops early, as it does when a limit below is
  // reached.
  bool hands_back = false;
  // It can be so even after its stores, if the launch reads nothing that it writes. That is unless
  // this says that the code behind an exit may write what the kernel reads.
  bool may_repeat_stores = true;
  // If false, a launch that has no code stops with Obstacle::kNoCode. See Prepare.
  bool may_compile = true;
  // A kernel that could need more is not run: Obstacle::kResumption.
  Resumption resumption = Resumption::kAnything;

  // Zero is no limit.
  uint64_t max_items = 0;
  std::chrono::nanoseconds max_time{0};  // After which no item starts. Gathering does not count.
  uint64_t max_heap_bytes = 0;           // For all that objects take. A launch past it is refused.
};

// Why a launch with Sharing went no further, though nothing failed.
enum class Obstacle : uint8_t { kNone, kNoCode, kResumption };

}  // namespace sunda

#endif  // SUNDA_RUNTIME_SHARING_H_
