// The driver. It runs the passes of compiler/passes.h, and times, verifies and dumps each.

#ifndef SUNDA_COMPILER_PIPELINE_H_
#define SUNDA_COMPILER_PIPELINE_H_

#include <chrono>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "compiler/compiler.h"
#include "compiler/passes.h"
#include "compiler/trace.h"
#include "graph/graph.h"
#include "phases/compilation.h"

namespace sunda {

// Good for one call of Run, Optimize or Resume.
class Pipeline {
 public:
  // `trace` is null unless there is an observer.
  Pipeline(Program& program, const Method& method, const Target& target,
           const CompileOptions& options, Trace* trace);

  bool has_lanes() const;
  void ForgoLanes() { compilation_.vector_unit = nullptr; }

  absl::StatusOr<CompilationResult> Run();
  // Inlines and then applies the phases, as often as inlining has guessed wrongly.
  absl::StatusOr<StructuredGraph> Optimize(std::span<const Pass> phases);
  // Applies them to a graph that was printed and parsed.
  absl::StatusOr<StructuredGraph> Resume(const StructuredGraph& parsed,
                                         std::span<const Pass> phases);

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status Apply(std::span<const Pass> phases, StructuredGraph& graph);
  absl::Status RunAddedAfter(std::string_view phase, StructuredGraph& graph);
  absl::Status Generate(std::span<const Pass> stages, const StructuredGraph& graph);
  CompilationResult TakeResult();

  absl::Status FinishPhase(std::string_view name, StructuredGraph& graph);
  absl::Status FinishStage(const Pass& pass, const Generation& generation);

  bool is_timed() const { return options_.time_phases || trace_ != nullptr; }
  void StartClock();
  std::chrono::nanoseconds RecordTime(std::string_view pass);

  const Method& method_;
  const Target& target_;
  const CompileOptions& options_;
  Trace* const trace_;
  Compilation compilation_;
  CompilationResult result_;
  Clock::time_point start_;
};

}  // namespace sunda

#endif  // SUNDA_COMPILER_PIPELINE_H_
