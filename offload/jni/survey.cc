#include "offload/jni/survey.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/status.h"
#include "runtime/forwarding_program.h"

namespace sunda::offload {
namespace {

bool IsTranscendental(Op op) { return Has(op, kSnippet) && op != Op::kFloatRem; }

// Notes what is in the graphs that the compiler asks for. Its own graph has only their expansions.
class SurveyedProgram final : public ForwardingProgram {
 public:
  using ForwardingProgram::ForwardingProgram;

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override {
    SUNDA_ASSIGN_OR_RETURN(const StructuredGraph* const body, ForwardingProgram::Body(method));
    for (NodeId id = 0; id < body->node_count(); ++id) {
      met_transcendental_ |= IsTranscendental((*body)[id].op);
    }
    return body;
  }

  bool met_transcendental() const { return met_transcendental_; }

 private:
  bool met_transcendental_ = false;
};

bool Repeats(const StructuredGraph& graph) {
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (graph[id].op == Op::kInvoke || graph.block(graph[id].block).is_loop_header()) return true;
  }
  return false;
}

bool HasArraysOfObjects(const HeapLayout::Region& region) {
  return std::ranges::any_of(region.parts, [](const HeapLayout::Part& part) {
    return part.field == nullptr && part.kind == Kind::kRef;
  });
}

// The rows of a matrix whose every cell is an item are few.
bool MayCopyManyObjects(const CompilationResult& compiled, const Launch& sample) {
  constexpr int64_t kItemsPerObject = 32;
  const HeapLayout& heap = compiled.kernel.heap;
  const auto has_arrays = [&](uint32_t region) {
    return region != HeapLayout::kNoRegion && HasArraysOfObjects(heap.regions[region]);
  };
  const auto leads_to_arrays = [&](std::span<const HeapLayout::Part> parts) {
    return std::ranges::any_of(parts, has_arrays, &HeapLayout::Part::target);
  };
  // How long those are is not known before they are gathered.
  if (leads_to_arrays(heap.statics) ||
      std::ranges::any_of(heap.regions, leads_to_arrays, &HeapLayout::Region::parts)) {
    return true;
  }
  Prologue::Workspace workspace;
  compiled.prologue.RunSteps(sample, workspace);
  int64_t objects = 0;
  for (const auto [step, region] : heap.roots) {
    const Value root = workspace.values[step];
    if (has_arrays(region) && root.bits != 0 && sample.heap->ClassOf(root).element == Kind::kRef) {
      objects += sample.heap->Length(root);
    }
  }
  const auto [x, y, z] = sample.extent;
  return static_cast<double>(objects * kItemsPerObject) > static_cast<double>(x) * y * z;
}

}  // namespace

absl::StatusOr<Survey> TakeSurvey(Program& program, const Method& method, CompileOptions options) {
  SurveyedProgram watched(program);
  bool has_loop = false;
  options.after_phase = [&](std::string_view /*phase*/, const StructuredGraph& graph) {
    has_loop = Repeats(graph);
  };
  SUNDA_ASSIGN_OR_RETURN(const CompilationResult compiled,
                         Compile(watched, method, Target{Architecture::kPtx}, options));
  const KernelInterface& kernel = compiled.kernel;
  return Survey{
      .uses_transcendentals = watched.met_transcendental(),
      .stops_at_initializer =
          std::ranges::count(kernel.exits, ExitCause::kUninitialized, &ExitSite::cause) != 0,
      .walks_objects = MayCopyManyObjects(compiled, *options.sample),
      .allocates = kernel.heap.uses_scratch || kernel.heap.arena_bytes_per_item != 0,
      .has_loop = has_loop,
      .operations = kernel.work_per_item,
  };
}

}  // namespace sunda::offload
