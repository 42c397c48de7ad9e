#include "phases/inline/inline.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "graph/limits.h"
#include "phases/inline/frame.h"

namespace sunda {
namespace {

// After so many attempts, classes that are still missing are left for exits to report. All other
// lessons are needed for the graph to be right, and there are only so many.
constexpr int kAttemptsToFindClasses = 12;

std::vector<NodeId> KernelArguments(Builder& b, Compilation& compilation) {
  PrologueBuilder& prologue = compilation.prologue;
  std::vector<NodeId> arguments;
  for (uint32_t i = 0; i < b.graph().method().parameters.size(); ++i) {
    arguments.push_back(b.Param(i));
    if (i >= prologue.argument_count()) b.Narrow(arguments[i], Stamp::Between(0, INT32_MAX - 1));
  }
  if (!prologue.may_assume()) return arguments;
  for (const uint32_t i : compilation.constant_arguments) {
    const Type type = b.type(arguments[i]);
    const uint32_t step = prologue.AddStep({Op::kParam, type, type, {}, i});
    arguments[i] = b.Constant(type, prologue.AssumeSampleValue(step));
  }
  return arguments;
}

void BranchToFunctions(Inlining& inlining) {
  Builder& b = inlining.b;
  for (const Method* method : inlining.lessons.functions) {
    inlining.functions.push_back({method, b.NewLabel()});
    const Label next = b.NewLabel();
    b.If(b.Fixed(Op::kEntering, Type::kBool, {}, ToPayload(*method)),
         inlining.functions.back().entry, next);
    b.Bind(next);
  }
}

void CopyFunction(Inlining& inlining, Inlining::Function function) {
  Builder& b = inlining.b;
  const Method& method = *function.method;
  b.Bind(function.entry);
  const auto body = BodyToCompile(method, inlining.compilation);
  if (!function.is_called || !body.ok()) {
    // Only an earlier attempt called it, or it was redefined meanwhile and the kernel never runs.
    const Type type = TypeOf(method.result.kind);
    b.ReturnToCaller(method, type == Type::kVoid ? kNoNode : b.Constant(type, {}));
    return;
  }
  std::vector<NodeId> arguments;
  arguments.reserve(method.parameters.size());
  for (const Declared parameter : method.parameters) {
    arguments.push_back(b.Fixed(Op::kArgument, TypeOf(parameter.kind), {}, arguments.size()));
  }
  inlining.state.Set(inlining.lessons.calls_follow_effects ? kNoNode : inlining.start_state);
  const NodeId result = Frame(**body, inlining, std::move(arguments), nullptr).Run();
  if (b.is_open()) b.ReturnToCaller(method, result);
}

// Those that are called come first, since copying one may call for another.
void CopyFunctions(Inlining& inlining) {
  inlining.is_in_function = true;
  std::vector<Inlining::Function>& functions = inlining.functions;
  for (size_t done = 0; done < functions.size(); ++done) {
    const auto next = std::ranges::find(functions.begin() + done, functions.end(), true,
                                        &Inlining::Function::is_called);
    if (next != functions.end()) std::swap(*next, functions[done]);
    CopyFunction(inlining, functions[done]);
  }
}

// With the whole graph there, back edges and later calls may bring more classes to a site.
void LearnClasses(Inlining& inlining, SampleObjects& samples) {
  ClassFinder finder(inlining.b.graph(), inlining.invariants, inlining.compilation.prologue,
                     samples);
  for (const auto& [site, object, known] : inlining.dispatches) {
    if (known.size() == Profile::kMaxClasses) continue;
    for (const Class* type : finder.ClassesOf(object)) {
      if (std::ranges::count(known, type) != 0) continue;
      inlining.lessons.classes[site].push_back(type);
      inlining.lessons.graph_is_wrong = true;
    }
  }
}

absl::Status Refuse(absl::StatusCode code, const Method& method, const std::string& why) {
  return absl::Status(code, (method.source_file.empty() ? method.name : method.source_file) +
                                ": cannot offload: " + method.name + " " + why);
}

std::string ExcessOf(const Inlining& inlining) {
  if (inlining.b.overflowed()) return TooLarge(Node::kMaxInputs, "inputs to a node");
  if (inlining.b.graph().node_count() > kMaxNodes) return TooLarge(kMaxNodes, "nodes");
  return TooLarge(kMaxStateValues, "values in frame states");
}

absl::StatusOr<StructuredGraph> Attempt(const Method& method, Compilation& compilation,
                                        SampleObjects& samples, bool learns_classes) {
  compilation.prologue.Reset();
  compilation.assumptions.clear();
  compilation.row_length.reset();
  compilation.heap = {};
  compilation.calls.clear();
  compilation.refusal.reset();
  compilation.lessons.graph_is_wrong = false;
  const auto body = BodyToCompile(method, compilation);
  if (!body.ok()) {
    const bool is_limit = absl::IsResourceExhausted(body.status());
    return Refuse(is_limit ? body.status().code() : absl::StatusCode::kUnimplemented, method,
                  std::string(body.status().message()));
  }
  auto origins = std::make_shared<Origins>();
  origins->positions.push_back(
      {&method, (*body)->origins().positions[(*body)->terminator(0).position].line});
  origins->resume_points.emplace_back();
  Builder b(method, std::move(origins), 2 * (*body)->node_count());
  b.SetPosition(0);

  Inlining inlining(b, compilation, samples);
  std::vector<NodeId> arguments = KernelArguments(b, compilation);
  BranchToFunctions(inlining);
  const NodeId result = Frame(**body, inlining, std::move(arguments), nullptr).Run();
  if (b.is_open()) b.Return(compilation.dimensions == 0 ? result : kNoNode);
  CopyFunctions(inlining);
  compilation.leaves_to_be_caught = inlining.leaves_to_be_caught;
  compilation.inlined_nodes += b.graph().node_count();
  if (inlining.is_past_limits()) {
    return Refuse(absl::StatusCode::kResourceExhausted, method, ExcessOf(inlining));
  }
  if (learns_classes && !inlining.dispatches.empty()) LearnClasses(inlining, samples);
  compilation.forced_exit_count = 2 * inlining.state_uses;
  StructuredGraph graph = b.Finish();
  if (inlining.enclosures) SUNDA_RETURN_IF_ERROR(LearnExactFunctions(graph, compilation));
  return graph;
}

}  // namespace

absl::StatusOr<StructuredGraph> Inline(const Method& method, Compilation& compilation) {
  // A forced exit has a state of its own wherever it is, and so needs the stack.
  compilation.lessons.calls_follow_effects |= compilation.policy.forced_exit.has_value();
  SampleObjects samples(compilation.prologue.sample_heap());
  for (int attempt = 1;; ++attempt) {
    absl::StatusOr<StructuredGraph> graph =
        Attempt(method, compilation, samples, attempt < kAttemptsToFindClasses);
    if (!graph.ok() || !compilation.lessons.graph_is_wrong) return graph;
  }
}

}  // namespace sunda
