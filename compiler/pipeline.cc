#include "compiler/pipeline.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "compiler/refusals.h"
#include "graph/limits.h"
#include "graph/verifier.h"
#include "lir/verifier.h"
#include "phases/copier.h"
#include "phases/inline/inline.h"
#include "phases/read_back.h"

namespace sunda {
namespace {

// A small launch says little about those to come.
int32_t LikelySpan(const Launch* sample) {
  constexpr int64_t kManyItems = 1024;
  if (sample == nullptr) return INT32_MAX;
  const auto [x, y, z] = sample->extent;
  return static_cast<double>(x) * y * z < kManyItems ? INT32_MAX : x;
}

absl::Status Blame(std::string_view pass, const absl::Status& verdict) {
  if (verdict.ok()) return verdict;
  return absl::InternalError(absl::StrCat("after ", std::string(pass), ": ", verdict.message()));
}

}  // namespace

Pipeline::Pipeline(Program& program, const Method& method, const Target& target,
                   const CompileOptions& options, Trace* trace)
    : method_(method),
      target_(target),
      options_(options),
      trace_(trace),
      compilation_{
          .program = program,
          .policy = options.policy,
          .dimensions = options.dimensions,
          .capabilities = CapabilitiesOf(target),
          .takes_spans = target.architecture == Architecture::kAmd64,
          .vector_unit = &VectorUnitOf(target),
          .likely_span = LikelySpan(options.sample),
          .speculate = options.speculate,
          .separate_regions = options.separate_regions,
          .constant_arguments = options.constant_arguments,
          .is_constant_field = options.is_constant_field,
          .prologue = PrologueBuilder(method, options.dimensions, options.sample, options.assume)} {
}

bool Pipeline::has_lanes() const {
  return compilation_.lanes > 1 || compilation_.has_loop_in_lanes;
}

absl::StatusOr<CompilationResult> Pipeline::Run() {
  const Pass* const lanes = std::ranges::find(kPasses, Pass::kCpu, &Pass::targets);
  const Pass* const stages = std::ranges::find(kPasses, nullptr, &Pass::phase);
  StartClock();
  SUNDA_ASSIGN_OR_RETURN(StructuredGraph graph, Optimize({kPasses, lanes}));
  SUNDA_RETURN_IF_ERROR(RefuseIfEveryItemDeoptimizes(graph));
  SUNDA_RETURN_IF_ERROR(RefuseExcess(graph, ExcessOfLiveValues(graph)));  // Phases lengthen lives.
  if (compilation_.takes_spans) SUNDA_RETURN_IF_ERROR(Apply({lanes, stages}, graph));
  SUNDA_RETURN_IF_ERROR(Generate({stages, std::end(kPasses)}, graph));
  return TakeResult();
}

absl::StatusOr<StructuredGraph> Pipeline::Optimize(std::span<const Pass> phases) {
  StructuredGraph graph;
  do {
    if (trace_ != nullptr) trace_->Restart();
    compilation_.transformations.clear();
    SUNDA_ASSIGN_OR_RETURN(graph, Inline(method_, compilation_));
    SUNDA_RETURN_IF_ERROR(RefuseExcess(graph, ExcessOfSize(graph)));
    SUNDA_RETURN_IF_ERROR(RefuseExcess(graph, ExcessOfLiveValues(graph)));
    SUNDA_RETURN_IF_ERROR(FinishPhase(kInlinePass, graph));
    SUNDA_RETURN_IF_ERROR(RunAddedAfter(kInlinePass, graph));
    SUNDA_RETURN_IF_ERROR(Apply(phases, graph));
    Lessons& lessons = compilation_.lessons;
    if (compilation_.leaves_to_be_caught && !lessons.graph_is_wrong &&
        !Contains(graph, Op::kReturn)) {
      lessons.graph_is_wrong = !std::exchange(lessons.catches_every_throw, true);
    }
  } while (compilation_.lessons.graph_is_wrong);
  return graph;
}

absl::StatusOr<StructuredGraph> Pipeline::Resume(const StructuredGraph& parsed,
                                                 std::span<const Pass> phases) {
  SUNDA_ASSIGN_OR_RETURN(StructuredGraph graph, ReadBack(parsed, compilation_));
  SUNDA_RETURN_IF_ERROR(Apply(phases, graph));
  if (!compilation_.lessons.graph_is_wrong) return graph;
  return absl::UnimplementedError(
      method_.name + " would now be inlined again, which takes the func that it was compiled from");
}

// Stops early if a phase learns that the compilation must start again.
absl::Status Pipeline::Apply(std::span<const Pass> phases, StructuredGraph& graph) {
  for (const Pass& pass : phases) {
    if (options_.verify) {
      SUNDA_RETURN_IF_ERROR(CheckOrder(pass.name, pass.phase, pass.targets == Pass::kCpu, graph));
    }
    std::optional<StructuredGraph> next = pass.phase(graph, compilation_);
    if (compilation_.lessons.graph_is_wrong) break;
    if (compilation_.refusal) return Refuse(graph, *compilation_.refusal);
    if (next) graph = *std::move(next);
    SUNDA_RETURN_IF_ERROR(FinishPhase(pass.name, graph));
    SUNDA_RETURN_IF_ERROR(RunAddedAfter(pass.name, graph));
  }
  return absl::OkStatus();
}

// A client's mistake must be an error and not a crash, so what it gives is always verified.
absl::Status Pipeline::RunAddedAfter(std::string_view phase, StructuredGraph& graph) {
  for (const auto& added : options_.suite.added()) {
    if (added->after != phase) continue;
    StructuredGraph next = added->run(graph);
    const absl::Status status =
        next.shared_origins() == graph.shared_origins() && next.block_count() > 0
            ? Verify(next)
            : absl::InvalidArgumentError("the graph is not a copy: see CopyWith");
    if (!status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("after ", added->name, ": ", status.message()));
    }
    graph = std::move(next);
    SUNDA_RETURN_IF_ERROR(FinishPhase(added->name, graph));
  }
  return absl::OkStatus();
}

absl::Status Pipeline::Generate(std::span<const Pass> stages, const StructuredGraph& graph) {
  Generation generation{graph, target_, compilation_, result_,
                        trace_ != nullptr ? &trace_->marks : nullptr};
  for (const Pass& pass : stages) {
    if (pass.targets == Pass::kCpu && !compilation_.takes_spans) continue;
    SUNDA_RETURN_IF_ERROR(pass.stage(generation));
    SUNDA_RETURN_IF_ERROR(FinishStage(pass, generation));
  }
  return absl::OkStatus();
}

CompilationResult Pipeline::TakeResult() {
  result_.prologue = compilation_.prologue.Finish();
  result_.kernel.heap = std::move(compilation_.heap);
  result_.kernel.calls = std::move(compilation_.calls);
  result_.kernel.row_length_step = compilation_.row_length.value_or(kNoStep);
  result_.kernel.branching_lanes = compilation_.branching_lanes;
  result_.kernel.work_per_item = compilation_.work_per_item;
  result_.assumptions = std::move(compilation_.assumptions);
  result_.forced_exit_count = compilation_.forced_exit_count;
  result_.transformations = std::move(compilation_.transformations);
  result_.work = compilation_.inlined_nodes;
  return std::move(result_);
}

absl::Status Pipeline::FinishPhase(std::string_view name, StructuredGraph& graph) {
  const std::chrono::nanoseconds time = RecordTime(name);
  if (trace_ != nullptr) trace_->AddPhase(name, time, graph);
  if (options_.after_phase) options_.after_phase(name, graph);
  if (options_.verify) SUNDA_RETURN_IF_ERROR(Blame(name, Verify(graph)));
  StartClock();
  return absl::OkStatus();
}

absl::Status Pipeline::FinishStage(const Pass& pass, const Generation& generation) {
  const std::chrono::nanoseconds time = RecordTime(pass.name);
  const lir::Function* const function = pass.stage == EmitCode ? nullptr : &generation.function();
  if (trace_ != nullptr) trace_->AddStage(pass.name, time, function);
  if (options_.verify && function != nullptr) {
    SUNDA_RETURN_IF_ERROR(Blame(pass.name, lir::Verify(*function, generation.allocation)));
  }
  StartClock();
  return absl::OkStatus();
}

void Pipeline::StartClock() {
  if (is_timed()) start_ = Clock::now();
}

std::chrono::nanoseconds Pipeline::RecordTime(std::string_view pass) {
  if (!is_timed()) return {};
  const std::chrono::nanoseconds time = Clock::now() - start_;
  if (options_.time_phases) result_.phase_times.push_back({pass, time});
  return time;
}

}  // namespace sunda
