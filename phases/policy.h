// The choices that a client makes for a compilation. It is a plain value that each compilation is
// handed, so an override reaches no other.

#ifndef SUNDA_PHASES_POLICY_H_
#define SUNDA_PHASES_POLICY_H_

#include <cstdint>
#include <optional>

namespace sunda {

class Profile;

struct Policy {
  // Calls are inlined until the graph has this many nodes. From then on only small callees are.
  uint32_t inline_budget = 20'000;
  // Inlines every call that is not recursive, up to the limit on a graph's size.
  bool inline_everything = false;

  // Other threads may be synchronizing through the objects that the kernel uses. A device works on
  // copies of those, so it then leaves volatile fields to the host, and a kernel that uses the old
  // value of an atomic update is refused.
  bool shares_heap = false;
  // Math functions give the bits of the language's own, and not those of Sunda's. A kernel that
  // cannot have them is refused.
  bool matches_host_math = false;

  // Without one, no branch is taken for never executed and no exception is caught on the device.
  // It must outlive the compilation.
  const Profile* profile = nullptr;

  // For stress tests. The places that need a frame state are numbered, two numbers to each. At an
  // even one every item leaves, with a state taken right there; at an odd one only some do, so that
  // others get to later iterations and deeper calls.
  std::optional<uint32_t> forced_exit;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_POLICY_H_
