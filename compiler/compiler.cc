#include "compiler/compiler.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/float_mode.h"
#include "base/status.h"
#include "compiler/passes.h"
#include "compiler/pipeline.h"
#include "compiler/single_phases.h"
#include "compiler/trace.h"

namespace sunda {
namespace {

// What follows `expand` must have only the ops that the target has.
absl::Status CheckSuite(const Suite& suite) {
  const std::span<const Pass> phases(kPasses, std::ranges::find(kPasses, &Expand, &Pass::phase));
  for (const auto& added : suite.added()) {
    if (!added->run) return absl::InvalidArgumentError("the phase " + added->name + " has no code");
    if (added->after == kInlinePass || std::ranges::count(phases, added->after, &Pass::name) > 0) {
      continue;
    }
    std::string message =
        "the phase " + added->name + " cannot follow " + added->after + "; it may follow inline";
    for (const Pass& phase : phases) message += ", " + std::string(phase.name);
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

absl::StatusOr<Pass> PhaseNamed(const std::string& name) {
  const std::span<const Pass> phases(kPasses, std::ranges::find(kPasses, nullptr, &Pass::phase));
  const auto found = std::ranges::find(phases, name, &Pass::name);
  if (found != phases.end()) return *found;
  if (name == kInlinePass) {
    return absl::InvalidArgumentError(
        "inline can only be the first phase, and not for a compiled func");
  }
  std::string message =
      "unknown phase '" + name + "'; the phases are:\n  " + std::string(kInlinePass);
  for (const Pass& phase : phases) message += "\n  " + std::string(phase.name);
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
  if (compiled == nullptr && !names.empty() && names.front() == kInlinePass)
    names = names.subspan(1);
  std::vector<Pass> phases;
  for (const std::string& name : names) {
    SUNDA_ASSIGN_OR_RETURN(const Pass phase, PhaseNamed(name));
    if (phase.targets == Pass::kCpu && target.architecture != Architecture::kAmd64) {
      return absl::InvalidArgumentError(name + " runs only for the targets amd64 and amd64-avx512");
    }
    phases.push_back(phase);
  }
  Pipeline pipeline(program, method, target, options, nullptr);
  return compiled == nullptr ? pipeline.Optimize(phases) : pipeline.Resume(*compiled, phases);
}

}  // namespace sunda
