#include "compiler/compiler.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/amd64/amd64.h"
#include "backends/amd64/vector_units.h"
#include "backends/hsail/hsail.h"
#include "backends/ptx/ptx.h"
#include "base/float_mode.h"
#include "base/status.h"
#include "compiler/single_phases.h"
#include "compiler/trace.h"
#include "graph/limits.h"
#include "graph/verifier.h"
#include "lir/lower/lower.h"
#include "phases/copier.h"
#include "phases/inline/inline.h"
#include "phases/phases.h"
#include "phases/read_back.h"

namespace sunda {
namespace {

constexpr std::string_view kInline = "inline";

// What follows `expand` must have only the ops that the target has.
absl::Status CheckSuite(const Suite& suite) {
  const std::span<const Phase> phases(kPhases, std::ranges::find(kPhases, &Expand, &Phase::run));
  for (const auto& added : suite.added()) {
    if (!added->run) return absl::InvalidArgumentError("the phase " + added->name + " has no code");
    if (added->after == kInline || std::ranges::count(phases, added->after, &Phase::name) > 0) {
      continue;
    }
    std::string message =
        "the phase " + added->name + " cannot follow " + added->after + "; it may follow inline";
    for (const Phase& phase : phases) message += ", " + std::string(phase.name);
    return absl::InvalidArgumentError(message);
  }
  return absl::OkStatus();
}

absl::Status CheckOptions(const Method& method, const CompileOptions& options) {
  SUNDA_RETURN_IF_ERROR(CheckDimensions(method, options.dimensions));
  const auto arguments = static_cast<int64_t>(method.parameters.size()) - options.dimensions;
  if (options.sample != nullptr &&
      std::cmp_not_equal(options.sample->arguments.size(), arguments)) {
    return absl::InvalidArgumentError(method.name + " takes " + std::to_string(arguments) +
                                      " arguments, but the sample launch has " +
                                      std::to_string(options.sample->arguments.size()));
  }
  for (const uint32_t i : options.constant_arguments) {
    if (options.sample == nullptr || std::cmp_greater_equal(i, arguments) ||
        !IsInteger(TypeOf(method.parameters[i].kind))) {
      return absl::InvalidArgumentError("constant argument " + std::to_string(i) +
                                        " is not an integer of the sample launch");
    }
  }
  return CheckSuite(options.suite);
}

absl::Status Refuse(const StructuredGraph& graph, const Compilation::Refusal& refusal) {
  const Origins& origins = graph.origins();
  return absl::UnimplementedError(origins.Describe(refusal.position) + ": cannot offload: " +
                                  refusal.reason + origins.DescribeCallers(refusal.position));
}

// A kernel that no item can finish is of no use, unless it is waiting for a class to be
// initialized or seen, or is meant to leave.
absl::Status RefuseIfEveryItemLeaves(const StructuredGraph& graph) {
  const Node* unsupported = nullptr;
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    const Node& end = graph.terminator(block);
    if (end.op == Op::kReturn) return absl::OkStatus();
    if (end.op != Op::kDeoptimize) continue;
    switch (end.exit().cause) {
      case ExitCause::kUninitialized:
      case ExitCause::kUnprofiled:
      case ExitCause::kNeverExecuted:
      case ExitCause::kForced: return absl::OkStatus();
      default: break;
    }
    // The last is the likeliest to be the method's main path, and not a check of its arguments.
    if (end.exit().cause == ExitCause::kUnsupported) unsupported = &end;
  }
  if (unsupported == nullptr) return absl::OkStatus();
  return Refuse(graph, {unsupported->position,
                        "every work item " + graph.origins().reasons[unsupported->exit().reason]});
}

absl::Status RefuseIf(const StructuredGraph& graph, const std::optional<std::string>& excess) {
  if (!excess) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(
      graph.origins().Describe(0), ": cannot offload: ", graph.method().name, " ", *excess));
}

Capabilities CapabilitiesOf(const Target& target) {
  if (target.architecture == Architecture::kAmd64) return amd64::CapabilitiesOf(target.level);
  return target.architecture == Architecture::kPtx ? ptx::kCapabilities : hsail::kCapabilities;
}

// A small launch says little about those to come.
int32_t LikelySpan(const Launch* sample) {
  constexpr int64_t kManyItems = 1024;
  if (sample == nullptr) return INT32_MAX;
  const auto [x, y, z] = sample->extent;
  return static_cast<double>(x) * y * z < kManyItems ? INT32_MAX : x;
}

// Gives every phase its timing, verification and dump.
class Pipeline {
 public:
  Pipeline(Program& program, const Method& method, const Target& target,
           const CompileOptions& options, Trace* trace)
      : method_(method),
        target_(target),
        options_(options),
        trace_(trace),
        compilation_{.program = program,
                     .policy = options.policy,
                     .dimensions = options.dimensions,
                     .capabilities = CapabilitiesOf(target),
                     .takes_spans = target.architecture == Architecture::kAmd64,
                     .vector_unit = &amd64::VectorUnitOf(target.level),
                     .likely_span = LikelySpan(options.sample),
                     .speculate = options.speculate,
                     .separate_regions = options.separate_regions,
                     .constant_arguments = options.constant_arguments,
                     .is_constant_field = options.is_constant_field,
                     .prologue = PrologueBuilder(method, options.dimensions, options.sample,
                                                 options.assume)} {}

  bool has_lanes() const {
    return compilation_.lanes > 1 || compilation_.transformations.contains("vectorize-loop");
  }
  void ForgoLanes() { compilation_.vector_unit = nullptr; }

  absl::StatusOr<CompilationResult> Run() {
    StartClock();
    const Phase* const for_cpu = std::ranges::find(kPhases, true, &Phase::is_for_cpu);
    SUNDA_ASSIGN_OR_RETURN(StructuredGraph graph, Optimize({kPhases, for_cpu}));
    SUNDA_RETURN_IF_ERROR(RefuseIfEveryItemLeaves(graph));
    SUNDA_RETURN_IF_ERROR(RefuseIf(graph, ExcessOfLiveValues(graph)));  // Phases lengthen lives.
    if (target_.architecture == Architecture::kAmd64) {
      SUNDA_RETURN_IF_ERROR(Apply({for_cpu, std::end(kPhases)}, graph));
      SUNDA_RETURN_IF_ERROR(GenerateForCpu(graph));
    } else {
      SUNDA_RETURN_IF_ERROR(GenerateForGpu(graph));
    }
    result_.prologue = compilation_.prologue.Finish();
    result_.kernel.heap = std::move(compilation_.heap);
    result_.kernel.calls = std::move(compilation_.calls);
    result_.assumptions = std::move(compilation_.assumptions);
    result_.forced_exit_count = compilation_.forced_exit_count;
    result_.transformations = std::move(compilation_.transformations);
    result_.work = compilation_.inlined_nodes;
    return std::move(result_);
  }

  absl::StatusOr<StructuredGraph> Optimize(std::span<const Phase> phases) {
    StructuredGraph graph;
    do {
      if (trace_ != nullptr) trace_->Restart();
      compilation_.transformations.clear();
      SUNDA_ASSIGN_OR_RETURN(graph, Inline(method_, compilation_));
      SUNDA_RETURN_IF_ERROR(RefuseIf(graph, ExcessOfSize(graph)));
      SUNDA_RETURN_IF_ERROR(RefuseIf(graph, ExcessOfLiveValues(graph)));
      SUNDA_RETURN_IF_ERROR(Finished(kInline, graph));
      SUNDA_RETURN_IF_ERROR(RunAddedAfter(kInline, graph));
      SUNDA_RETURN_IF_ERROR(Apply(phases, graph));
      Lessons& lessons = compilation_.lessons;
      if (compilation_.leaves_to_be_caught && !lessons.graph_is_wrong &&
          !Contains(graph, Op::kReturn)) {
        lessons.graph_is_wrong = !std::exchange(lessons.catches_every_throw, true);
      }
    } while (compilation_.lessons.graph_is_wrong);
    return graph;
  }

  absl::StatusOr<StructuredGraph> Resume(const StructuredGraph& parsed,
                                         std::span<const Phase> phases) {
    SUNDA_ASSIGN_OR_RETURN(StructuredGraph graph, ReadBack(parsed, compilation_));
    SUNDA_RETURN_IF_ERROR(Apply(phases, graph));
    if (!compilation_.lessons.graph_is_wrong) return graph;
    return absl::UnimplementedError(
        method_.name +
        " would now be inlined again, which takes the func that it was compiled from");
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Stops early if a phase learns that the compilation must start again.
  absl::Status Apply(std::span<const Phase> phases, StructuredGraph& graph) {
    for (const Phase& phase : phases) {
      if (options_.verify) SUNDA_RETURN_IF_ERROR(CheckStage(phase, graph));
      std::optional<StructuredGraph> next = phase.run(graph, compilation_);
      if (compilation_.lessons.graph_is_wrong) break;
      if (compilation_.refusal) return Refuse(graph, *compilation_.refusal);
      if (next) graph = *std::move(next);
      SUNDA_RETURN_IF_ERROR(Finished(phase.name, graph));
      SUNDA_RETURN_IF_ERROR(RunAddedAfter(phase.name, graph));
    }
    return absl::OkStatus();
  }

  // A client's mistake must be an error and not a crash, so what it gives is always verified.
  absl::Status RunAddedAfter(std::string_view phase, StructuredGraph& graph) {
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
      SUNDA_RETURN_IF_ERROR(Finished(added->name, graph));
    }
    return absl::OkStatus();
  }

  absl::Status GenerateForCpu(const StructuredGraph& graph) {
    const lir::LoweringOptions lowering{.dimensions = options_.dimensions,
                                        .lanes = compilation_.lanes};
    SUNDA_ASSIGN_OR_RETURN(lir::LoweredKernel kernel,
                           lir::Lower(graph, lowering, compilation_.prologue));
    FinishedStage("lower", &kernel.function);
    const auto finished = [&](std::string_view stage, const lir::Function* function) {
      FinishedStage(stage, function);
    };
    std::optional<amd64::Code> code =
        amd64::Generate(kernel.function, target_.level, finished, marks());
    if (!code) {
      return RefuseIf(graph, absl::StrCat("needs more than ", amd64::kMaxSpillBytes,
                                          " bytes of stack for its values"));
    }
    result_.entry = std::move(kernel.function.name);
    result_.code = std::move(code->bytes);
    result_.instruction_bytes = code->instruction_bytes;
    result_.kernel = std::move(kernel.interface);
    result_.kernel.safepoints = std::move(code->safepoints);
    result_.kernel.row_length_step = compilation_.row_length.value_or(kNoStep);
    result_.kernel.branching_lanes = compilation_.branching_lanes;
    result_.kernel.work_per_item = compilation_.work_per_item;
    return absl::OkStatus();
  }

  absl::Status GenerateForGpu(const StructuredGraph& graph) {
    const lir::LoweringOptions lowering{.dimensions = options_.dimensions, .is_gpu = true};
    SUNDA_ASSIGN_OR_RETURN(lir::LoweredKernel kernel,
                           lir::Lower(graph, lowering, compilation_.prologue));
    FinishedStage("lower", &kernel.function);
    result_.code = target_.architecture == Architecture::kPtx
                       ? ptx::Emit(kernel.function, target_.sm, marks())
                       : hsail::Emit(kernel.function, marks());
    FinishedStage("emit", nullptr);
    result_.entry = std::move(kernel.function.name);
    result_.kernel = std::move(kernel.interface);
    return absl::OkStatus();
  }

  absl::Status Finished(std::string_view phase, StructuredGraph& graph) {
    const std::chrono::nanoseconds time = RecordTime(phase);
    if (trace_ != nullptr) trace_->AddPhase(phase, time, graph);
    if (options_.after_phase) options_.after_phase(phase, graph);
    if (options_.verify) {
      if (const absl::Status status = Verify(graph); !status.ok()) {
        return absl::InternalError("after " + std::string(phase) + ": " +
                                   std::string(status.message()));
      }
    }
    StartClock();
    return absl::OkStatus();
  }

  void FinishedStage(std::string_view stage, const lir::Function* function) {
    const std::chrono::nanoseconds time = RecordTime(stage);
    if (trace_ != nullptr) trace_->AddStage(stage, time, function);
    StartClock();
  }

  lir::CodeMarks* marks() const { return trace_ != nullptr ? &trace_->marks : nullptr; }
  bool is_timed() const { return options_.time_phases || trace_ != nullptr; }

  void StartClock() {
    if (is_timed()) start_ = Clock::now();
  }

  std::chrono::nanoseconds RecordTime(std::string_view phase) {
    if (!is_timed()) return {};
    const std::chrono::nanoseconds time = Clock::now() - start_;
    if (options_.time_phases) result_.phase_times.push_back({phase, time});
    return time;
  }

  const Method& method_;
  const Target& target_;
  const CompileOptions& options_;
  Trace* const trace_;  // Null unless there is an observer.
  Compilation compilation_;
  CompilationResult result_;
  Clock::time_point start_;
};

// Vectors spill far more bytes than scalars.
absl::StatusOr<CompilationResult> RunPipeline(Program& program, const Method& method,
                                              const Target& target, const CompileOptions& options,
                                              Trace* trace) {
  Pipeline first(program, method, target, options, trace);
  absl::StatusOr<CompilationResult> result = first.Run();
  if (!absl::IsResourceExhausted(result.status()) || !first.has_lanes()) return result;
  Pipeline second(program, method, target, options, trace);
  second.ForgoLanes();
  return second.Run();
}

absl::StatusOr<CompilationResult> RunPipelines(Program& program, const Method& method,
                                               const Target& target, const CompileOptions& options,
                                               Trace* trace) {
  absl::StatusOr<CompilationResult> result = RunPipeline(program, method, target, options, trace);
  const bool has_constants = !options.constant_arguments.empty() || options.is_constant_field;
  if (!absl::IsUnimplemented(result.status()) || !has_constants) return result;

  // Whether a method is refused must not depend on the values that it happens to be called with.
  CompileOptions general = options;
  general.constant_arguments = {};
  general.is_constant_field = nullptr;
  return RunPipeline(program, method, target, general, trace);
}

absl::StatusOr<Phase> PhaseNamed(const std::string& name) {
  const Phase* const found = std::ranges::find(kPhases, name, &Phase::name);
  if (found != std::end(kPhases)) return *found;
  if (name == kInline) {
    return absl::InvalidArgumentError(
        "inline can only be the first phase, and not for a compiled func");
  }
  std::string message = "unknown phase '" + name + "'; the phases are:\n  " + std::string(kInline);
  for (const Phase& phase : kPhases) message += "\n  " + std::string(phase.name);
  return absl::InvalidArgumentError(message);
}

}  // namespace

absl::Status CheckDimensions(const Method& method, int dimensions) {
  if (dimensions < 0 || std::cmp_greater(dimensions, std::tuple_size_v<Extent>)) {
    return absl::InvalidArgumentError(
        absl::StrCat(method.name, ": a launch has 1 to 3 dimensions, not ", dimensions));
  }
  const auto count = static_cast<int>(method.parameters.size());
  for (int index = count - dimensions; index < count; ++index) {
    if (index < 0 || method.parameters[index].kind != Kind::kI32) {
      return absl::InvalidArgumentError(
          absl::StrCat(method.name, ": a ", dimensions, "-D launch needs the last ", dimensions,
                       " of its parameters to be 32-bit integers, for the indices"));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<CompilationResult> Compile(Program& program, const Method& method,
                                          const Target& target, const CompileOptions& options) {
  const StandardFloatMode mode;
  SUNDA_RETURN_IF_ERROR(CheckOptions(method, options));
  if (!options.observer) return RunPipelines(program, method, target, options, nullptr);

  Trace trace = {program, method, target, options};
  absl::StatusOr<CompilationResult> result = RunPipelines(program, method, target, options, &trace);
  trace.result = &result;
  SUNDA_RETURN_IF_ERROR(options.observer(trace));
  return result;
}

absl::StatusOr<StructuredGraph> RunPhases(Program& program, const Method& method,
                                          const StructuredGraph* compiled,
                                          std::span<const std::string> names, const Target& target,
                                          const CompileOptions& options) {
  const StandardFloatMode mode;
  SUNDA_RETURN_IF_ERROR(CheckOptions(method, options));
  if (compiled == nullptr && !names.empty() && names.front() == kInline) names = names.subspan(1);
  std::vector<Phase> phases;
  for (const std::string& name : names) {
    SUNDA_ASSIGN_OR_RETURN(phases.emplace_back(), PhaseNamed(name));
  }
  Pipeline pipeline(program, method, target, options, nullptr);
  return compiled == nullptr ? pipeline.Optimize(phases) : pipeline.Resume(*compiled, phases);
}

}  // namespace sunda
