#include "runtime/graph_device/graph_device.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "phases/copier.h"
#include "phases/phases.h"
#include "phases/read_back.h"
#include "runtime/graph_device/executor.h"
#include "runtime/graph_device/graph_code.h"

namespace sunda {
namespace {

bool ContainsAny(const StructuredGraph& graph, std::initializer_list<Op> ops) {
  return std::ranges::any_of(ops, [&](Op op) { return Contains(graph, op); });
}

// A graph from the middle of a compilation.
struct Stage {
  StructuredGraph graph;
  bool has_lowered_objects = false;
};

absl::Status Lower(Stage& stage, Compilation& compilation) {
  if (Contains(stage.graph, Op::kConfine)) {
    return absl::FailedPreconditionError("a graph with a Confine must go through replace-objects");
  }
  const auto apply = [&](PhaseFunction phase) {
    if (auto next = phase(stage.graph, compilation)) stage.graph = *std::move(next);
  };
  if (!stage.has_lowered_objects) {
    compilation.heap = {};
    apply(LowerObjects);
  }
  if (Contains(stage.graph, Op::kEntering)) {
    compilation.calls.clear();
    apply(LinkCalls);
  }
  if (!compilation.refusal && !compilation.lessons.graph_is_wrong) return absl::OkStatus();
  return absl::FailedPreconditionError("the graph's objects cannot be lowered at this stage");
}

class GraphKernel final : public Kernel {
 public:
  explicit GraphKernel(std::unique_ptr<const GraphCode> code) : code_(std::move(code)) {}

  absl::Status Run(Job& job) override { return Execute(*code_, job); }

 private:
  const std::unique_ptr<const GraphCode> code_;
};

class GraphDevice : public Device {
 public:
  GraphDevice(std::string name, const Target& target) : name_(std::move(name)), target_(target) {}

  std::string_view name() const override { return name_; }
  std::string description() const override { return "the executor of compiled graphs"; }
  std::optional<Target> target() const override { return target_; }

  absl::StatusOr<std::unique_ptr<Kernel>> Load(const CompilationResult& compiled) override {
    const std::lock_guard lock(mutex_);
    auto entry = unloaded_.extract(compiled.entry);
    if (entry.empty()) return absl::InvalidArgumentError("the device did not compile that kernel");
    return std::make_unique<GraphKernel>(std::move(entry.mapped()));
  }

 protected:
  // To go on from `result`, whose prologue has all that the graph of any earlier stage assumes.
  static Compilation Resume(Program& program, const Method& method, const CompileOptions& options,
                            const CompilationResult& result) {
    Compilation compilation{
        .program = program,
        .policy = options.policy,
        .dimensions = options.dimensions,
        .prologue = PrologueBuilder(method, options.dimensions, options.sample, false),
        .heap = result.kernel.heap,
        .calls = result.kernel.calls};
    for (const Prologue::Step& step : result.prologue.steps) compilation.prologue.AddStep(step);
    return compilation;
  }

  // Makes the graph the code of `result`, whose `entry` then names it for Load.
  absl::Status Keep(Stage stage, Compilation& compilation, bool may_read_tables,
                    CompilationResult& result) {
    SUNDA_RETURN_IF_ERROR(Lower(stage, compilation));
    result.kernel.heap = std::move(compilation.heap);
    result.kernel.calls = std::move(compilation.calls);
    SUNDA_ASSIGN_OR_RETURN(
        std::unique_ptr<GraphCode> code,
        GraphCode::Make(std::move(stage.graph), compilation.prologue, result.kernel));
    code->may_read_tables = may_read_tables;
    result.prologue.steps = compilation.prologue.Finish().steps;
    const std::lock_guard lock(mutex_);
    result.entry = absl::StrCat("graph", ++count_);
    unloaded_[result.entry] = std::move(code);
    return absl::OkStatus();
  }

 private:
  const std::string name_;
  const Target target_;
  std::mutex mutex_;
  int count_ = 0;
  std::map<std::string, std::unique_ptr<const GraphCode>> unloaded_;
};

class PipelineDevice final : public GraphDevice {
 public:
  PipelineDevice(std::string name, const Target& target, std::optional<std::string> phase)
      : GraphDevice(std::move(name), target), phase_(std::move(phase)) {}

  absl::StatusOr<CompilationResult> Compile(Program& program, const Method& method,
                                            const CompileOptions& options) override {
    std::optional<Stage> stage;
    bool has_lowered_objects = false;
    CompileOptions watched = options;
    watched.after_phase = [&](std::string_view phase, const StructuredGraph& graph) {
      if (options.after_phase) options.after_phase(phase, graph);
      // A compilation may start again.
      if (phase == "inline" || phase == "lower-objects") has_lowered_objects = phase != "inline";
      if (!phase_ || phase == *phase_) stage = {graph, has_lowered_objects};
    };
    SUNDA_ASSIGN_OR_RETURN(CompilationResult result, Device::Compile(program, method, watched));
    if (!stage) return absl::InvalidArgumentError("there is no phase " + phase_.value_or(""));
    Compilation compilation = Resume(program, method, options, result);
    SUNDA_RETURN_IF_ERROR(Keep(*std::move(stage), compilation, /*may_read_tables=*/true, result));
    return result;
  }

 private:
  const std::optional<std::string> phase_;
};

class TextDevice final : public GraphDevice {
 public:
  explicit TextDevice(const StructuredGraph& parsed) : GraphDevice("interp", {}), parsed_(parsed) {}

  bool HasCodeFor(const Method& method) const override { return &method == &parsed_.method(); }

  absl::StatusOr<CompilationResult> Compile(Program& program, const Method& method,
                                            const CompileOptions& options) override {
    CompilationResult result;
    Compilation compilation = Resume(program, method, options, result);
    SUNDA_ASSIGN_OR_RETURN(StructuredGraph graph, ReadBack(parsed_, compilation));
    compilation.heap.uses_scratch = ContainsAny(graph, {Op::kScratchStart, Op::kSpanScratch});
    const bool is_lowered = IsPastLowering(graph);
    if (ContainsAny(graph, {Op::kClassNumber, Op::kOffsetOf, Op::kObjectAt}) ||
        (is_lowered && method.result.kind == Kind::kRef) ||
        (Contains(graph, Op::kHeapBase) && !compilation.heap.uses_scratch)) {
      return absl::FailedPreconditionError(
          graph.method().name +
          " cannot run: its objects are lowered, and the text does not have their layout");
    }
    SUNDA_RETURN_IF_ERROR(
        Keep({std::move(graph), is_lowered}, compilation, /*may_read_tables=*/false, result));
    return result;
  }

 private:
  static bool IsPastLowering(const StructuredGraph& graph) {
    for (NodeId id = 0; id < graph.node_count(); ++id) {
      const Node& node = graph[id];
      const bool is_by_address = InfoOf(node.op).payload == Payload::kAccess &&
                                 graph[graph.inputs(id)[0]].type != Type::kRef;
      if (is_by_address || IsVector(node.type) || IsMaskedAccess(node.op)) return true;
    }
    return ContainsAny(graph, {Op::kSpanEnd, Op::kSpanScratch, Op::kScratchStart, Op::kElements,
                               Op::kDistance, Op::kRecordExit, Op::kUndefined});
  }

  const StructuredGraph& parsed_;
};

bool HaveOneSignature(const Method& a, const Method& b) {
  const auto are_equal = [](Declared x, Declared y) {
    return x.kind == y.kind && x.element == y.element;
  };
  return are_equal(a.result, b.result) && std::ranges::equal(a.parameters, b.parameters, are_equal);
}

}  // namespace

std::shared_ptr<Device> OpenGraphDevice(std::string name, const Target& target,
                                        std::optional<std::string> phase) {
  return std::make_shared<PipelineDevice>(std::move(name), target, std::move(phase));
}

absl::StatusOr<std::optional<CompiledFunc>> CompiledFunc::Find(TextProgram& program,
                                                               const Method& method) {
  const StructuredGraph* const graph = program.GraphOf(method);
  if (graph == nullptr || program.Body(method).ok()) return std::nullopt;
  const Method* const source = program.Find(method.name + ".source").value_or(&method);
  if (source != &method && (!program.Body(*source).ok() || !HaveOneSignature(*source, method))) {
    return absl::InvalidArgumentError(absl::StrCat(
        source->name, " must be a func with a body, and with the parameters and result of ",
        method.name));
  }
  return CompiledFunc{source, source != &method, std::make_shared<TextDevice>(*graph)};
}

}  // namespace sunda
