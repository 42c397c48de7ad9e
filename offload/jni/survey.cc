#include "offload/jni/survey.h"

#include <algorithm>

#include "base/status.h"
#include "runtime/forwarding_program.h"

namespace sunda::offload {
namespace {

bool IsTranscendental(Op op) { return Has(op, kSnippet) && op != Op::kFloatRem; }

// Notes what is in the graphs that the compiler asks for. Its own graph has only their expansions.
class WatchedProgram final : public ForwardingProgram {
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

bool HasArraysOfObjects(const HeapLayout::Region& region) {
  return std::ranges::any_of(region.parts, [](const HeapLayout::Part& part) {
    return part.field == nullptr && part.kind == Kind::kRef;
  });
}

}  // namespace

absl::StatusOr<Survey> TakeSurvey(Program& program, const Method& method,
                                  const CompileOptions& options) {
  WatchedProgram watched(program);
  SUNDA_ASSIGN_OR_RETURN(const CompilationResult compiled,
                         Compile(watched, method, Target{Architecture::kPtx}, options));
  const KernelInterface& kernel = compiled.kernel;
  return Survey{
      .uses_transcendentals = watched.met_transcendental(),
      .stops_at_initializer =
          std::ranges::count(kernel.exits, ExitCause::kUninitialized, &ExitSite::cause) != 0,
      .walks_objects = std::ranges::any_of(kernel.heap.regions, HasArraysOfObjects),
      .allocates = kernel.heap.uses_scratch || kernel.heap.arena_bytes_per_item != 0,
      .operations = kernel.work_per_item,
  };
}

}  // namespace sunda::offload
