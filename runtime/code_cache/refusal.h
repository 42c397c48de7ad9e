// A compilation that was refused, with all that the answer can have rested on. While that stays the
// same, a launch is refused again without compiling.

#ifndef SUNDA_RUNTIME_CODE_CACHE_REFUSAL_H_
#define SUNDA_RUNTIME_CODE_CACHE_REFUSAL_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "runtime/code_cache/scoped_view.h"
#include "runtime/forwarding_program.h"

namespace sunda {

// The program as one compilation sees it. It notes the answers that can change.
class WatchedProgram final : public ForwardingProgram {
 public:
  using ForwardingProgram::ForwardingProgram;

  bool IsInitialized(const Class& type) override;
  const Assumption* AssumptionAbout(const Method& method) override;

  std::vector<const Class*> uninitialized;
  std::vector<const Assumption*> assumptions;
};

class Refusal {
 public:
  // The compiler had `arguments` for its sample, and made the loads of `view` from `first_load` on.
  Refusal(absl::Status status, const WatchedProgram& program, uint64_t profile_version,
          const Method& method, std::span<const Value> arguments, ScopedView& view,
          size_t first_load);

  const absl::Status& status() const { return status_; }
  bool AppliesTo(Program& program, uint64_t profile_version, std::span<const Value> arguments,
                 HeapView& view) const;

 private:
  struct Shape {
    const Class* type = nullptr;  // Null for null.
    int32_t length = 0;           // Only of an array of references.

    friend bool operator==(Shape, Shape) = default;
  };

  // A reference of the sample, and how to find its like in another launch.
  struct Sighting {
    enum Source : uint8_t { kArgument, kStatic, kField, kElement };

    Source source;
    size_t holder;  // An earlier sighting.
    const Field* field;
    int32_t index;  // Of the argument or element.
    Shape shape;
  };

  static Shape ShapeOf(Value object, HeapView& view);

  absl::Status status_;
  std::vector<const Class*> uninitialized_;
  std::vector<const Assumption*> assumptions_;
  uint64_t profile_version_;
  std::vector<Sighting> sightings_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CODE_CACHE_REFUSAL_H_
