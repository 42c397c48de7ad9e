#include <algorithm>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "harness/check.h"
#include "runtime/discovery.h"
#include "runtime/external_method.h"
#include "runtime/graph_device/graph_device.h"
#include "tools/commands.h"
#include "tools/files.h"
#include "tools/json.h"

namespace sunda::tools {
namespace {

absl::Status WrongCount(const Flags& flags, const Method& method,
                        const std::vector<ParameterType>& types) {
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const ParameterType& type : types) names.push_back(type.NameAtRank(type.rank));
  const bool may_lack_range = flags.range.empty() && flags.arguments.size() < types.size() &&
                              method.parameters.back().kind == Kind::kI32;
  return absl::InvalidArgumentError(absl::StrCat(
      method.name, " takes ", types.size(), types.size() == 1 ? " argument (" : " arguments (",
      absl::StrJoin(names, ", "), flags.range.empty() ? ")" : ") besides its indices", ", not ",
      flags.arguments.size(),
      may_lack_range ? "; if its last parameters are a work item's indices, give --range" : ""));
}

absl::StatusOr<Snapshot> ReadArguments(const Flags& flags, Embedding& embedding,
                                       const Method& method) {
  std::vector<ParameterType> types;
  for (size_t i = 0; i + flags.range.size() < method.parameters.size(); ++i) {
    types.push_back(embedding.TypeOfParameter(method, i));
  }
  if (!types.empty() && types[0].is_receiver) {
    return absl::InvalidArgumentError(
        method.name + " is an instance method, and no argument can stand for its object");
  }
  if (types.size() != flags.arguments.size()) return WrongCount(flags, method, types);

  Snapshot snapshot;
  for (size_t i = 0; i < types.size(); ++i) {
    const std::string& word = flags.arguments[i];
    const bool is_file = word.starts_with('@');
    absl::StatusOr<std::string> json = is_file ? ReadFile(word.substr(1)) : word;
    const std::string source = is_file && json.ok() ? " in " + word.substr(1) : "";
    const absl::Status status =
        json.ok() ? ReadArgument(*std::move(json), types[i], snapshot) : json.status();
    if (status.ok()) continue;
    return absl::InvalidArgumentError(absl::StrCat("argument ", i + 1, " (",
                                                   types[i].NameAtRank(types[i].rank), source,
                                                   "): ", status.message()));
  }
  return snapshot;
}

// Also captures the whole heap in `for_check`, if that is given.
absl::StatusOr<Snapshot> Call(Embedding& embedding, ExternalMethod& installed, Range range,
                              const Snapshot& before, Snapshot* for_check) {
  SUNDA_ASSIGN_OR_RETURN(const OwnedValues arguments, embedding.Restore(before));
  SUNDA_ASSIGN_OR_RETURN(const Outcome outcome,
                         installed.Launch(embedding.host(), arguments.values(), range.extent));
  if (!outcome.interruption.ok()) {
    std::fprintf(stderr, "the interpreter finished the launch: %s\n",
                 std::string(outcome.interruption.message()).c_str());
  }
  const Completion completion = {outcome.result, outcome.exception};
  if (for_check != nullptr) {
    Completion copy = completion;
    Value& reference = copy.threw() ? copy.exception : copy.value;
    if (copy.threw() || (installed.method().result.kind == Kind::kRef && reference.bits != 0)) {
      reference = embedding.host().Duplicate(reference);
    }
    *for_check = embedding.Capture(installed.method(), arguments.values(), &copy, {.classes = ""});
  }
  return embedding.Capture(installed.method(), arguments.values(), &completion);
}

absl::Status Report(const Verdict& verdict, const std::string& device,
                    const std::string& reference) {
  if (verdict.agreement == Verdict::kDifferent) {
    return absl::InternalError(absl::StrCat("check failed: ", device, " and ", reference,
                                            " disagree: ", verdict.difference));
  }
  std::string line = absl::StrCat("check: ", device, " agrees with ", reference);
  if (verdict.agreement == Verdict::kSameButForLastBits) {
    absl::StrAppend(&line, ", but for what follows from the last bit of a math function");
  }
  std::fprintf(stderr, "%s\n", line.c_str());
  return absl::OkStatus();
}

// For a compiled func, changes `method` to the one to install.
absl::StatusOr<std::shared_ptr<Device>> ChooseDevice(const Flags& flags, Program& program,
                                                     const Method*& method) {
  auto* const text = dynamic_cast<TextProgram*>(&program);
  if (text == nullptr) return OpenDevice(flags.device);
  SUNDA_ASSIGN_OR_RETURN(const std::optional<CompiledFunc> func,
                         CompiledFunc::Find(*text, *method));
  if (!func) return OpenDevice(flags.device);
  if (flags.device != "interp" && flags.device != "auto") {
    return absl::InvalidArgumentError(method->name +
                                      " is a compiled func, which runs only with --device interp");
  }
  if (flags.check && !func->has_source) {
    return absl::InvalidArgumentError("--check needs a func " + method->name +
                                      ".source to compare it with");
  }
  method = func->method;
  return func->device;
}

}  // namespace

absl::Status RunCommand(const Flags& flags, Embedding& embedding, int output) {
  Range range = {.dimensions = static_cast<int>(flags.range.size())};
  std::ranges::copy(flags.range, range.extent.begin());
  SUNDA_ASSIGN_OR_RETURN(const Method* method, embedding.FindMethod(flags.method));
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<Device> device,
                         ChooseDevice(flags, embedding.program(), method));
  InstallOptions options = {.dimensions = range.dimensions};
  if (flags.dump) {
    SUNDA_ASSIGN_OR_RETURN(options.observer, OpenDump(*flags.dump));
  }
  SUNDA_ASSIGN_OR_RETURN(const std::unique_ptr<ExternalMethod> installed,
                         ExternalMethod::Install(embedding.program(), *method, device, options));
  SUNDA_ASSIGN_OR_RETURN(const Snapshot before, ReadArguments(flags, embedding, *method));

  SUNDA_RETURN_IF_ERROR(embedding.Prepare(*method));
  Snapshot whole;
  SUNDA_ASSIGN_OR_RETURN(const Snapshot after, Call(embedding, *installed, range, before,
                                                    flags.check ? &whole : nullptr));
  SUNDA_RETURN_IF_ERROR(WriteStandardOutput(output, OutcomeAsJson(after)));

  if (flags.check) {
    SUNDA_ASSIGN_OR_RETURN(const Verdict verdict,
                           CheckCall(embedding, *method, range, before, whole, {.reload = true}));
    SUNDA_RETURN_IF_ERROR(Report(verdict, std::string(device->name()),
                                 flags.sir_file ? "the interpreter" : "the JVM"));
  }
  return after.exception ? absl::AbortedError(after.exception->trace) : absl::OkStatus();
}

}  // namespace sunda::tools
