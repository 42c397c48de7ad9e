// One call or launch with its arguments, as a `; run:` line spells it:
//
//   clamp(-5, 9)
//   copy<4, 2>([1 2 3], [0*8], [0..100], $0, null)
//
// The range is in angle brackets. `0*8` is eight zeros, `0..100` counts up to 99, `$0` passes
// argument 0 again, and `$0+2` is another array: its elements from the third on. An argument such
// as `make_tree($0, 5)` is what that function returns.

#ifndef SUNDA_TESTS_SIR_INVOCATION_H_
#define SUNDA_TESTS_SIR_INVOCATION_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "abi/prologue.h"
#include "absl/status/statusor.h"
#include "graph/text.h"
#include "phases/policy.h"
#include "phases/suite.h"

namespace sunda::sir {

using Elements = std::vector<Value>;

struct Argument {
  Value scalar;  // Or null.
  std::optional<Elements> elements;
  std::optional<size_t> same_as;
  size_t skipped = 0;  // Of that one's elements.
  const Method* maker = nullptr;
  std::vector<Argument> inputs;  // The maker's.
};

struct Invocation {
  int items() const { return extent[0] * extent[1] * extent[2]; }

  const Method* method = nullptr;
  int dimensions = 0;
  Extent extent = {1, 1, 1};
  std::vector<Argument> arguments;
};

// What a `; with:` line says.
struct Settings {
  Policy policy;
  Suite suite;
  uint32_t warm_up_items = 0;
  int max_threads = 0;
  // The seed of a profile that says at random that exceptions are frequent and branches one-sided.
  std::optional<uint32_t> made_up_profile;
};

// The words and brackets of a directive.
class Words {
 public:
  explicit Words(std::string_view line);

  bool empty() const { return next_ == words_.size(); }
  std::string Take() { return empty() ? "" : words_[next_++]; }
  bool Accept(std::string_view word);

  absl::StatusOr<Value> TakeValue(Kind kind);
  absl::StatusOr<Elements> TakeElements(Kind kind);
  absl::StatusOr<Invocation> TakeInvocation(const TextProgram& program);
  // Such as `inline_budget 0 warm_up_items 8 forced_exit 3`, to the end of the line.
  absl::StatusOr<Settings> TakeSettings();

 private:
  // `$k`, if that is next.
  std::optional<size_t> AcceptArgumentNumber();
  // They may name the first `earlier` arguments of the invocation, or if that is absent each other.
  absl::StatusOr<std::vector<Argument>> TakeArguments(const TextProgram& program,
                                                      std::span<const Declared> parameters,
                                                      std::optional<size_t> earlier);

  std::vector<std::string> words_;
  size_t next_ = 0;
};

std::string ToString(const Elements& elements, Kind kind);
std::string ToString(const Invocation& invocation);

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_INVOCATION_H_
