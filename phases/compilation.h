// What the phases of one compilation share.

#ifndef SUNDA_PHASES_COMPILATION_H_
#define SUNDA_PHASES_COMPILATION_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "abi/exit_sites.h"
#include "abi/heap_layout.h"
#include "graph/capabilities.h"
#include "graph/graph.h"
#include "graph/profile.h"
#include "graph/program.h"
#include "graph/vector_unit.h"
#include "phases/launch/prologue_builder.h"
#include "phases/policy.h"

namespace sunda {

// A graph is written front to back, so inlining must guess at what it has not reached yet. It
// guesses the best. If that proves wrong it notes the truth here, and the compilation starts again.
struct Lessons {
  std::set<const Field*> written_fields;  // Other than in an object that was just allocated.
  // Volatile ones that a loop reads and nothing writes: it may be waiting for a thread of the host.
  // Null stands for elements.
  std::set<const Field*> polled_fields;
  std::set<Site> loops_with_effects;                  // By the Goto that enters them.
  std::map<Site, std::vector<const Class*>> classes;  // That reach a site from later code.
  std::vector<const Method*> functions;               // The methods that are not inlined.
  std::set<Op> exact_functions;       // Math ops of whose result more than an enclosure is needed.
  bool calls_follow_effects = false;  // So an item that leaves in a function cannot start again.
  bool needs_exception_objects = false;  // A Confine has failed.

  // No item returns but by catching what it throws, so there is no waiting for the profile.
  bool catches_every_throw = false;

  bool graph_is_wrong = false;
};

struct Compilation {
  Program& program;
  Policy policy;
  int dimensions = 0;
  Capabilities capabilities;
  // Whether a thread takes a span of consecutive items, as on the CPU, and not just one.
  bool takes_spans = false;
  const VectorUnit* vector_unit = nullptr;  // Without one there are no lanes.
  int32_t likely_span = INT32_MAX;          // How many items a thread takes at most.
  bool speculate = true;
  bool separate_regions = true;
  std::span<const uint32_t> constant_arguments;
  std::function<bool(const Field&)> is_constant_field;

  PrologueBuilder prologue;
  Lessons lessons;

  // The prologue step of a row length, if the kernel relies on each span lying within one row.
  std::optional<uint32_t> row_length;
  bool has_loop_in_lanes = false;
  // As in KernelInterface.
  int lanes = 1;
  int branching_lanes = 1;
  uint64_t work_per_item = 0;
  HeapLayout heap;
  std::vector<CallSite> calls;
  std::vector<const Assumption*> assumptions;
  uint32_t forced_exit_count = 0;
  bool leaves_to_be_caught = false;  // An exit stands for a Throw that a caller may catch.
  uint64_t inlined_nodes = 0;        // Over all attempts.

  // Notes that a phase has made a transformation, so that tests can tell what they have reached.
  // The name must be a literal.
  void Count(std::string_view transformation) { ++transformations[transformation]; }
  std::map<std::string_view, uint32_t> transformations;

  // Set by a phase that finds that the kernel cannot be offloaded.
  struct Refusal {
    PositionId position;
    std::string reason;
  };
  std::optional<Refusal> refusal;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_COMPILATION_H_
