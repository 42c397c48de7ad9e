// Replaces objects by their fields: see phases/objects/escape_analysis.h.

#include <optional>
#include <utility>

#include "phases/copier.h"
#include "phases/objects/escape_analysis.h"
#include "phases/phases.h"

namespace sunda {
namespace {

// Each takes apart one more level of objects within objects.
constexpr int kMaxRounds = 4;

}  // namespace

std::optional<StructuredGraph> ReplaceObjects(const StructuredGraph& graph,
                                              Compilation& compilation) {
  std::optional<StructuredGraph> result = DelayAllocations(graph, compilation);
  for (int round = 1; result && round < kMaxRounds; ++round) {
    std::optional<StructuredGraph> split = SplitPhis(*result, compilation);
    if (!split) break;
    result = DelayAllocations(*split, compilation);
    if (!result) result = std::move(split);
  }
  if (Contains(result ? *result : graph, Op::kConfine)) {
    compilation.lessons.needs_exception_objects = compilation.lessons.graph_is_wrong = true;
  }
  return result;
}

}  // namespace sunda
